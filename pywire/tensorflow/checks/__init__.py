"""Checks whether TensorFlow will load and run a model.

model         `check_model`, which calls all the others; start here
problems      the types of the result
known_ops     the op definitions that nodes are checked against
nodes         checks each node against its op, its inputs and its kernels
import_rules  the rules that need no op definitions
signatures    checks signatures against their nodes and the object graph
running       checks that each signature can run after loading
folder        checks the variables and assets of a SavedModel
omissions     lists what was not checked
"""
