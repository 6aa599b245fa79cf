"""TensorBoard logs. `event_files` reads their scalars, and `curves` prints them."""
