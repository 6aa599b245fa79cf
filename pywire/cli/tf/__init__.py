"""The commands under `pywire tf`, which work on TensorFlow's files. Each has a module of its name.

Start with `models`, which has the MODEL argument that most of them share.
"""
