"""Will TensorFlow load and run a model? `model.check_model` asks each of the other modules."""
