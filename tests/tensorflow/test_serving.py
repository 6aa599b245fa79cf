"""The files and the calls of TensorFlow Serving, and the `checkpoint` file."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest
from google.protobuf import message_factory

from tests.oracle import descriptor_set, pool_of
from tests.samples import ROOT

# The fields of Predict that a call uses, for Google's library to make the server's classes from.
PREDICT = """
syntax = "proto3";
package tensorflow.serving;
message Shape { message Dim { int64 size = 1; } repeated Dim dim = 2; }
message Tensor {
  int32 dtype = 1; Shape tensor_shape = 2; bytes tensor_content = 4; repeated float float_val = 5;
}
message ModelSpec { string name = 1; string signature_name = 3; }
message PredictRequest { ModelSpec model_spec = 1; map<string, Tensor> inputs = 2; }
message PredictResponse { map<string, Tensor> outputs = 1; }
"""


def test_the_example_gets_a_prediction_from_a_server_on_googles_library(tmp_path):
    (tmp_path / "predict.proto").write_text(PREDICT)
    pool = pool_of(descriptor_set(f"-I{tmp_path}", "predict.proto"))
    Request, Response = (
        message_factory.GetMessageClass(pool.FindMessageTypeByName(f"tensorflow.serving.{name}"))
        for name in ("PredictRequest", "PredictResponse")
    )

    def half_plus_two(request, context):
        assert (request.model_spec.name, request.model_spec.signature_name) == (
            "m",
            "serving_default",
        )
        x = request.inputs["x"]
        values = np.frombuffer(x.tensor_content, "<f4") / 2 + 2
        y = {"dtype": x.dtype, "tensor_shape": x.tensor_shape, "float_val": values.tolist()}
        return Response(outputs={"y": y})

    method = grpc.unary_unary_rpc_method_handler(
        half_plus_two, Request.FromString, Response.SerializeToString
    )
    service = grpc.method_handlers_generic_handler(
        "tensorflow.serving.PredictionService", {"Predict": method}
    )
    server = grpc.server(ThreadPoolExecutor(1), [service])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        np.save(tmp_path / "x.npy", np.array([[1, 2], [3, 4]], "float32"))
        words = (
            ROOT / "examples/serving_predict.py",
            f"127.0.0.1:{port}",
            "m",
            f"x={tmp_path}/x.npy",
        )
        output = subprocess.check_output([sys.executable, *words], text=True, timeout=120)
    finally:
        server.stop(None).wait()
    assert output == "y float32 [[2.5, 3.0], [3.5, 4.0]]\n"


@pytest.mark.parametrize(
    ("name", "text", "type"),
    [
        ("checkpoint", 'model_checkpoint_path: "ckpt-2"', "CheckpointState"),
        (
            "checkpoint",
            'model_checkpoint_path: "a" all_model_checkpoint_paths: "a"',
            "CheckpointState",
        ),
        (
            "models.config",
            "model_config_list { config { name: 'm' base_path: '/m' model_platform: 'tensorflow' "
            "model_version_policy { all {} } version_labels { key: 'stable' value: 1 } } }",
            "serving.ModelServerConfig",
        ),
    ],
)
def test_a_file_is_read_with_no_options(cli, name, text, type):
    Path(name).write_text(text)
    result = cli("convert", name)
    assert result.status == 0 and f"as tensorflow.{type}" in result.err
