import io
import subprocess
import sys
import zipapp
import zipfile
from importlib.readers import MultiplexedPath

import pytest

from pywire import SchemaError, load_descriptor_set, load_proto
from tests.proto.cases import P3
from tests.proto.compiler import compiled
from tests.samples import ROOT

FILES = {
    "shop/order.proto": P3 + 'import "money.proto"; message Order { Money total = 1; }',
    "shop/money.proto": "\ufeff" + P3 + "message Money { int32 cents = 1; }\r\n",
    "shop/more/cart.proto": P3 + 'import "order.proto"; message Cart { Order order = 1; }',
    "shop/._order.proto": "not a schema",
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer


def test_a_zipapp_loads_its_own_proto_files(write, tmp_path):
    for name, text in FILES.items():
        write(text, f"app/{name}")
    write("", "app/shop/__init__.py")
    program = f"""
import importlib.resources, sys
sys.path.append({str(ROOT)!r})
import pywire
print(*sorted(pywire.load_proto(importlib.resources.files("shop") / "order.proto")))
"""
    write(program, "app/__main__.py")
    zipapp.create_archive("app", "app.pyz", compressed=True)
    run = subprocess.run([sys.executable, "app.pyz"], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("Money Order\n", "")


@pytest.mark.parametrize("kind", ["zip", "namespace package"])
def test_a_resource_gives_what_the_same_folder_on_disk_gives(write, tmp_path, kind):
    for name, text in FILES.items():
        write(text, f"disk/{name}")
    disk = tmp_path / "disk/shop"
    shop = zipfile.Path(zipped(FILES)) / "shop" if kind == "zip" else MultiplexedPath(disk)
    for load in (
        load_proto,
        lambda folder: load_proto([folder / "order.proto", folder / "money.proto"]),
        lambda folder: load_proto("more/cart.proto", include=folder),
        lambda folder: load_proto(folder / "order.proto", folder / "money.proto", include=[folder]),
    ):
        assert load(shop).descriptor_set() == load(disk).descriptor_set()
    with pytest.raises(FileNotFoundError):
        load_proto(shop / "gone.proto")


def test_a_descriptor_set_loads_from_a_zip(write, tmp_path):
    write(P3 + "message A {}")
    archive = zipfile.Path(zipped({"a.binpb": compiled(tmp_path, "a.proto")}))
    assert list(load_descriptor_set(archive / "a.binpb")) == ["A"]


def test_a_damaged_zip_is_a_schema_error():
    damaged = zipped(FILES).getvalue().replace(b"cents", b"cants")
    with pytest.raises(SchemaError, match=r"money\.proto: cannot read"):
        load_proto(zipfile.Path(io.BytesIO(damaged)) / "shop/order.proto")
