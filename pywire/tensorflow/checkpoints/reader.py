"""Reads a checkpoint as a mapping from keys to arrays. numpy is needed only to get an array."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pywire import decode
from pywire.errors import subscript
from pywire.files.paths import FilePath
from pywire.files.raw_bytes.sources import refuse_lfs_pointer
from pywire.schemas.tensorflow import BundleEntryProto, BundleHeaderProto, DataType, TensorProto
from pywire.tensorflow.checkpoints.index_table import read_table
from pywire.tensorflow.checkpoints.paths import find_index, shard_path
from pywire.tensorflow.checkpoints.shards import read_values, shard_size
from pywire.tensorflow.checkpoints.slices import SLICE_MARK, fill, ranges_of, slice_key
from pywire.tensorflow.errors import CheckpointError, TensorError, checkpoint_errors
from pywire.tensorflow.tensors.dtypes import dtype_of
from pywire.tensorflow.tensors.shapes import element_count, sizes_of, to_shape

if TYPE_CHECKING:
    from numpy.typing import NDArray

_BUNDLE_VERSION = 1


def load_checkpoint(path: FilePath) -> Checkpoint:
    """Return the tensors of a checkpoint, by key. Each tensor is read only when it is looked up.

    `path` is a prefix, an `.index` file, a training folder or a SavedModel.
    """
    return Checkpoint(find_index(Path(path)))


class Checkpoint(Mapping[str, "NDArray[Any]"]):
    """A mapping from keys to read-only arrays. A lookup reads a tensor and checks its checksum."""

    def __init__(self, index: Path) -> None:
        self.index = index
        with checkpoint_errors(index):
            data = index.read_bytes()
            refuse_lfs_pointer(data)
            self._table = read_table(data)
            self._header = _header(self._table.pop(b"", None))
        self._keys = {
            key.decode("utf-8", "surrogateescape"): key
            for key in self._table
            if not key.startswith(SLICE_MARK)
        }

    def __getitem__(self, key: str) -> NDArray[Any]:
        from pywire.tensorflow.tensors.arrays import to_numpy

        try:
            # No limit is needed: every value is stored, so a small file cannot give a huge array.
            return to_numpy(self.tensor(key), max_size=2**63)
        except TensorError as error:
            error.file, error.path = str(self.index), subscript(key)
            raise

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return f"<Checkpoint of {len(self)} tensors in {str(self.index)!r}>"

    def dtype(self, key: str) -> DataType:
        """Return the dtype of a tensor, without reading its values."""
        return self._entry(key).dtype

    def shape(self, key: str) -> tuple[int, ...]:
        """Return the shape of a tensor, without reading its values."""
        return sizes_of(self._entry(key).shape)

    def tensor(self, key: str) -> TensorProto:
        """Return a tensor as a TensorProto. This needs no numpy, and also works for a variant."""
        entry = self._entry(key)
        with checkpoint_errors(self.index, key):
            values = self._assemble(key, entry) if entry.slices else self._read(entry)
        tensor = TensorProto(dtype=entry.dtype, tensor_shape=to_shape(sizes_of(entry.shape)))
        dtype = dtype_of(entry.dtype)
        setattr(tensor, "tensor_content" if dtype.element else dtype.field, values)
        return tensor

    def files(self) -> list[Path]:
        """Return the path of the index, and of each shard that the index refers to."""
        with checkpoint_errors(self.index):
            numbers = {decode(BundleEntryProto, value).shard_id for value in self._table.values()}
            return [self.index, *map(self._shard, sorted(numbers))]

    def renamed(self, keys: Mapping[str, str]) -> Checkpoint:
        """Return a view of some tensors under new names. `keys` maps each new name to a key."""
        view = copy.copy(self)
        view._keys = {name: self._keys[key] for name, key in keys.items()}
        return view

    def _entry(self, key: str) -> BundleEntryProto:
        """Return a tensor's entry in the index. Raises if its dtype or shape is invalid."""
        value = self._table[self._keys[key]]
        with checkpoint_errors(self.index, key):
            entry = decode(BundleEntryProto, value)
            dtype_of(entry.dtype)
            element_count(sizes_of(entry.shape))
        return entry

    def _shard(self, number: int) -> Path:
        count = self._header.num_shards
        if not 0 <= number < count:
            raise CheckpointError(f"expected one of {count} shards, found number {number}")
        return shard_path(self.index, number, count)

    def _read(self, entry: BundleEntryProto) -> bytes | list[Any]:
        big_endian = self._header.endianness == BundleHeaderProto.Endianness.BIG
        return read_values(self._shard(entry.shard_id), entry, big_endian)

    def _assemble(self, key: str, entry: BundleEntryProto) -> Any:
        """Return the values of a tensor that was saved in slices, as bytes or as a list."""
        shape, element = sizes_of(entry.shape), dtype_of(entry.dtype).element
        parts = list(self._slices(key, entry))
        count = math.prod(shape)
        stored = sum(math.prod(map(len, ranges)) for ranges, _ in parts)
        if stored != count:
            raise CheckpointError(f"expected slices with {count} values in all, found {stored}")
        size = count * (element.size if element else 1)
        if size > sum(shard_size(self._shard(n)) for n in {part.shard_id for _, part in parts}):
            raise CheckpointError(f"expected {size} bytes of slices; a shard is cut short")
        whole: Any = memoryview(bytearray(size)) if element else [None] * count
        fill(whole, shape, ((ranges, self._read(part)) for ranges, part in parts))
        return whole.toreadonly() if element else whole

    def _slices(
        self, key: str, whole: BundleEntryProto
    ) -> Iterator[tuple[list[range], BundleEntryProto]]:
        """Yield the indices that each slice covers, with the slice's own entry in the index."""
        for part in whole.slices:
            ranges = ranges_of(part, sizes_of(whole.shape))
            entry = decode(BundleEntryProto, self._table.get(slice_key(self._keys[key], part), b""))
            if (entry.dtype, sizes_of(entry.shape)) != (whole.dtype, tuple(map(len, ranges))):
                spans = ", ".join(f"{each.start}:{each.stop}" for each in ranges)
                raise CheckpointError(f"the index has no entry that fits the slice [{spans}]")
            yield ranges, entry


def _header(value: bytes | None) -> BundleHeaderProto:
    if value is None:
        raise CheckpointError("expected a header under the empty key, found none")
    header = decode(BundleHeaderProto, value)
    if header.version and header.version.min_consumer > _BUNDLE_VERSION:
        raise CheckpointError(
            f"the checkpoint needs a reader of version {header.version.min_consumer}"
        )
    return header
