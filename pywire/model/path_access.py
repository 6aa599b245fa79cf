"""`get_path` and `set_path`, which read and assign values by a path such as `node[3].name`.

`paths.py` has the grammar of paths, and parses them into steps.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pywire.errors import EncodeError, SchemaError, shown, suggestion
from pywire.model.editing import check_fields, ensure, set_field
from pywire.model.element_names import element_name
from pywire.model.fields import Field
from pywire.model.message import Message
from pywire.model.paths import Step, parse_path, path_text
from pywire.model.storage import blank, held
from pywire.model.writing import root_schema
from pywire.wire import iter_spans


def get_path(message: Message, path: str) -> list[Any]:
    """Return a list of the values at a path. `node.name` gives the name of every node.

    A missing map key or an index past the end adds nothing to the result. Nor does an unset field
    with presence, that is, a field that can tell "unset" from zero, such as a sub-message. Any
    other singular field always gives a value, which may be zero or empty.
    """
    return values_at(message, parse_path(root_schema(message).cls, path))


def set_path(message: Message, path: str, value: Any) -> None:
    """Assign `value` to the one place that a path names. Create any missing sub-messages above it.

    If the path ends at a list or a map, `value` is a whole list or dict. `None` unsets a field that
    has presence. If an error is raised, the message is unchanged.
    """
    assign(message, resolve_indexes(message, parse_path(root_schema(message).cls, path)), value)


def values_at(message: Message, steps: Sequence[Step]) -> list[Any]:
    """Return the values at a path that is already parsed. See `get_path`."""
    values: list[Any] = [message]
    for step in steps:
        values = [value for holder in values for value in _values_in(holder, step)]
    return values


def resolve_indexes(message: Message, steps: Sequence[Step]) -> list[Step]:
    """Return the steps with each element name or negative index replaced by an index from 0.

    For example, `node[-1]` becomes `node[4]` in a list of five. Raise unless the path names exactly
    one place to assign to.
    """
    result: list[Step] = []
    holder: Message | None = message
    for field, key in steps:
        if field is None:
            raise SchemaError("an unknown field cannot be set by a path")
        is_last = len(result) == len(steps) - 1
        if key is None and (field.repeated or field.entry) and not is_last:
            example = field.step(0) if field.repeated else f"{field.name}[KEY]"
            reason = (
                f"only one place can be set at a time, but {field.name} means all of its values"
            )
            raise SchemaError(f"{reason}; choose one, as in {example}")
        if field.repeated and key is not None:
            try:
                items = field.checked_list(held(holder, field)) if holder else []
                key = _index(items, key)
            except EncodeError as error:
                error.path = path_text([*result, Step(field, key)])
                raise
        result.append(Step(field, key))
        if holder and not is_last:
            holder = next(iter(_values_in(holder, result[-1])), None)
    return result


def assign(message: Message, steps: Sequence[Step], value: Any) -> None:
    """Assign `value` to the place that `steps` name. The steps come from `resolve_indexes`."""
    field, key = steps[-1]
    assert field
    try:
        value = _checked(field, key, value)
    except EncodeError as error:
        error.path = path_text(steps)
        raise
    if value is None and not values_at(message, steps):  # It is unset already.
        return
    holder = message
    for step in steps[:-1]:
        holder = _get_or_create(holder, step)
    if key is None:
        set_field(holder, field.attribute, value)
        return
    if field.repeated:  # It may be a tuple or an array, which cannot be changed in place.
        setattr(holder, field.attribute, field.checked_list(held(holder, field)))
    getattr(holder, field.attribute)[key] = value


def _values_in(holder: Message, step: Step) -> list[Any]:
    """Return the values that one step of a path selects in the message `holder`."""
    field, key = step
    if not isinstance(holder, Message):
        check_fields(holder)  # Raises: the caller stored a non-message in a message field.
    if field is None:  # The step names unknown fields, and the key is a field number or `None`.
        data = holder.unknown_fields
        spans = [span for span in iter_spans(data) if key in (None, span.number)]
        return [b"".join(data[span.start : span.end] for span in spans)] if spans else []
    if not (field.repeated or field.entry):
        value = getattr(holder, field.attribute)
        return [] if value is None else [value]
    if field.entry:
        entries = field.checked_dict(held(holder, field))
        if key is None:
            return list(entries.values())
        return [entries[key]] if key in entries else []
    items = field.checked_list(held(holder, field))
    if key is None:
        return items
    if isinstance(key, str):
        return [item for item in items if element_name(item) == key]
    return [items[key]] if -len(items) <= key < len(items) else []


def _index(items: list[Any], key: int | str) -> int:
    """Return the index, from 0, of the one element that an index or a name selects, or raise."""
    if isinstance(key, int):
        if not -len(items) <= key < len(items):
            raise EncodeError(f"there is no such element; the list has {len(items)}")
        return key % len(items)
    names = list(map(element_name, items))
    if key not in names:
        raise EncodeError(f"no element is named {shown(key)}{suggestion(key, names)}")
    if names.count(key) > 1:
        raise EncodeError(f"{names.count(key)} elements have this name; choose one by its index")
    return names.index(key)


def _checked(field: Field, key: Any, value: Any) -> Any:
    """Check a new value for `field`, or for `field[key]`, and return the value converted."""
    if key is None and field.entry:
        return dict(field.elements(value))
    if key is None and field.repeated:
        return [element for _, element in field.elements(value)]
    if key is None and field.presence and value is None:
        return None
    return field.check(value)


def _get_or_create(holder: Message, step: Step) -> Any:
    """Return the sub-message that one step names. Create it first if it is missing."""
    field, key = step
    assert field
    if key is None:
        return ensure(holder, field.attribute)
    container = getattr(holder, field.attribute)
    return container.setdefault(key, blank(field.type)) if field.entry else container[key]
