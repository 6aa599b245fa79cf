"""Will TensorFlow load a model? `model.check_model` asks each of the other modules."""
