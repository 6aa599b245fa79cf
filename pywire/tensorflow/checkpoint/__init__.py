"""TensorFlow's checkpoints. `reader` is the mapping; each other module is one part of the format."""
