"""Describes, draws and edits whole models. Start with `models`, on which the rest is built.

Reading a model:

    models           the graphs, functions and nodes of any model
    signatures       the named inputs and outputs by which a model is called
    references       the places outside a graph that name its nodes
    topology         which nodes and functions depend on which
    state            which variables and tables a run reads and assigns
    model_folder     the files of a SavedModel

Working with a model:

    overview         the facts for `pywire tf summary`, which `overview_text` prints
    dot              `pywire tf dot`, for which `dot_views` chooses the nodes
    editing          `rename_node` and `set_constant`, helped by `recorded_shapes`
    pruning          `prune`
    exporting        the files that `pywire tf constants` and `pywire tf prune` write
"""
