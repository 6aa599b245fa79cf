"""Save two versions of a tiny model, for the manual and the tests. Needs TensorFlow.

Usage: python examples/save_models.py FOLDER. This script wrote the folder examples/saved.
"""

import sys

import tensorflow as tf


class Model(tf.Module):
    def __init__(self, last_weight):
        self.kernel = tf.Variable([[0.5], [last_weight]], name="dense/kernel")
        self.bias = tf.Variable([1.0], name="dense/bias")
        self.step = tf.Variable(7, trainable=False, name="step")

    @tf.function(input_signature=[tf.TensorSpec([None, 2], name="x")])
    def predict(self, x):
        return {"y": tf.nn.relu(x @ self.kernel + self.bias) * 2.0}


for version, last_weight in (("1", -2.0), ("2", -1.75)):
    model = Model(last_weight)
    tf.saved_model.save(model, f"{sys.argv[1]}/{version}", signatures=model.predict)
