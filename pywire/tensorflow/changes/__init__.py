"""What changed between two models. `comparison` puts the other modules to work."""
