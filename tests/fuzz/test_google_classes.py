"""Every function takes the classes that protoc generates."""

import os
import subprocess
import sys

import pytest
from google.protobuf.api_pb2 import Api
from google.protobuf.message import DecodeError
from google.protobuf.source_context_pb2 import SourceContext
from google.protobuf.timestamp_pb2 import Timestamp
from google.protobuf.type_pb2 import Option
from hypothesis import find, given, strategies as st

from pywire import PywireError, fuzz
from tests.oracle import upb
from tests.samples import EVERY_KIND, ROOT, M


def test_check_finds_the_same_with_either_class():
    def loses_the_sign(data):
        message = upb(M).FromString(data)
        if message.i < 0:
            message.i = 0
        return message.SerializeToString()

    (theirs,) = fuzz.check(upb(M), loses_the_sign, examples=100)
    (ours,) = fuzz.check(M, loses_the_sign, examples=100)
    assert (theirs.id, theirs.fields) == (ours.id, ("M.i",))


@pytest.mark.parametrize("cls", [*map(upb, EVERY_KIND), Api])
@given(st.data())
def test_the_strategies_give_and_take_googles_messages(cls, data):
    message = data.draw(fuzz.messages(cls))
    assert type(message) is cls and message.IsInitialized()
    again = cls.FromString(data.draw(fuzz.encodings(message)))
    assert again.SerializeToString(deterministic=True) == message.SerializeToString(
        deterministic=True
    )


@given(fuzz.malformed(Api))
def test_google_refuses_what_is_malformed(bad):
    with pytest.raises(DecodeError):
        Api.FromString(bad.data)


@given(fuzz.messages(Timestamp))
def test_a_well_known_type_stays_in_range(timestamp):
    assert timestamp.ToJsonString().endswith("Z")


def test_a_message_shrinks():
    assert find(fuzz.messages(Api), lambda api: len(api.methods) > 0) == Api(methods=[{}])


@given(st.data())
def test_your_own_strategies_may_give_googles_messages(data):
    values = {"name": "a", "source_context": SourceContext(file_name="b"), "options": [Option()]}
    api = data.draw(fuzz.messages(Api, fields={k: st.just(v) for k, v in values.items()}))
    assert (api.name, api.source_context, list(api.options)) == tuple(values.values())


def test_the_mutator_and_a_corpus_take_googles_class(tmp_path):
    data = Api(name="a").SerializeToString()
    assert Api.FromString(fuzz.mutator(Api)(data, 100, 1)) != Api(name="a")
    assert fuzz.write_corpus(Api, tmp_path, examples=5) == len(os.listdir(tmp_path)) == 5


@pytest.mark.parametrize("function", [fuzz.messages, fuzz.malformed, fuzz.mutator])
@pytest.mark.parametrize("wrong", [dict, Api(), "Api"], ids=["class", "message", "name"])
def test_anything_else_is_refused(function, wrong):
    with pytest.raises(PywireError, match="expected a message class"):
        function(wrong)


def test_googles_package_is_not_imported_otherwise():
    program = (
        "import sys; from pywire import fuzz; from tests.fuzz.target import Small\n"
        "fuzz.check(Small, bytes, examples=5); fuzz.mutator(Small); fuzz.messages(Small)\n"
        "assert 'google.protobuf' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
