"""The schemas of gRPC itself: server reflection, in its versions v1 and v1alpha."""
