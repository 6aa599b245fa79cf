"""The schemas that come with pywire, as message classes. They are imported as `pywire.schemas`.

- `google`: the well-known types such as `Timestamp`, and the descriptors that describe a `.proto`.
- `grpc`: the messages with which a client asks a gRPC server for its schema.
- `tensorflow`: graphs, SavedModels, checkpoints, Examples, logs and TensorFlow Serving.

The modules hold only declarations. `google/timestamp.py` is a short one to start with.
"""
