"""Reads the scalars, such as a loss at each step, that a training run logged for TensorBoard.

Start with `event_files`, which reads the values. `curves` formats them as charts or as CSV.
"""
