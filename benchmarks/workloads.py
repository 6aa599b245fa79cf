"""The data that `limits` measures on."""

from benchmarks.tensorflow_data import graph as graph, records as records
