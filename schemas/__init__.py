"""The bundled schemas, as declarations only: `google` and `tensorflow`."""
