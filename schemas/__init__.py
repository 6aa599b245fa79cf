"""The bundled schemas, as declarations only: `google`, `grpc` and `tensorflow`."""
