"""Whole models: describing, drawing and editing them. `models` gives the graphs of any model."""
