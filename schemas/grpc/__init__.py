"""The messages of gRPC's server reflection, with which a client asks a server for its schema.

Start with `reflection_v1`. `reflection_v1alpha` has the same messages under their older names.
"""
