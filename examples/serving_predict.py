"""Call TensorFlow Serving's Predict with numpy arrays. Needs grpcio and numpy, not TensorFlow.

Usage: python examples/serving_predict.py HOST:PORT MODEL INPUT=FILE.npy...
"""

import sys

import grpc
import numpy as np

from pywire import Method, Service, rpc
from pywire.schemas.tensorflow import ModelSpec, PredictRequest, PredictResponse
from pywire.tensorflow import from_numpy, to_numpy

PREDICTION = Service(
    "tensorflow.serving.PredictionService", [Method("Predict", PredictRequest, PredictResponse)]
)


def predict(
    channel: grpc.Channel, model: str, inputs: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    request = PredictRequest(
        model_spec=ModelSpec(name=model, signature_name="serving_default"),
        inputs={name: from_numpy(array) for name, array in inputs.items()},
    )
    response = rpc.client(PREDICTION, channel).Predict(request, timeout=30)
    return {name: to_numpy(tensor) for name, tensor in response.outputs.items()}


if __name__ == "__main__":
    address, model, *pairs = sys.argv[1:]
    arrays = {name: np.load(path) for name, path in (pair.split("=", 1) for pair in pairs)}
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        for name, array in sorted(predict(channel, model, arrays).items()):
            print(name, array.dtype, array.tolist())
