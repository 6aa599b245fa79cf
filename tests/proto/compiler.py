"""protoc in this process, and the comparison of its descriptors with pywire's."""

import tempfile
from importlib.metadata import distribution
from pathlib import Path

from grpc_tools import protoc

from pywire import decode, encode, to_text
from pywire.schemas.google import FileDescriptorSet

SITE = Path(distribution("grpcio-tools").locate_file(""))
GOOGLE = SITE / "grpc_tools/_proto"


def compiled(folder, *names):
    """All that protoc knows of some files, or `None` if it refuses them."""
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "set")
        flags = ["--include_imports", "--include_source_info", "--retain_options", f"-o{target}"]
        failed = protoc.main(["protoc", f"-I{folder}", f"-I{GOOGLE}", *flags, *names])
        return None if failed else target.read_bytes()


def commented(file):
    """The locations that have comments. Taking them out leaves the file with no locations."""
    locations, file.source_code_info = file.source_code_info.location, None
    parts = "leading_comments", "trailing_comments", "leading_detached_comments"
    return [each for each in locations if any(getattr(each, part) for part in parts)]


def assert_same_files(registry, data):
    """The files that were asked for have protoc's descriptors, comments and options included."""
    ours = {file.name: file for file in registry.descriptor_set().file}
    theirs = {file.name: file for file in decode(FileDescriptorSet, data).file}
    assert ours.keys() == theirs.keys()
    for name in registry.roots:
        assert commented(ours[name]) == commented(theirs[name]), name
        # The loaded class reads custom options, which may be in any order on the wire.
        cls = registry.get("google.protobuf.FileDescriptorProto", type(ours[name]))
        found, expected = (to_text(decode(cls, encode(each[name]))) for each in (ours, theirs))
        assert found == expected
