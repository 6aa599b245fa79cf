"""Plans the classes of a printed module: their names, their nesting and their order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pywire.model.enums import EnumSchema
from pywire.model.fields import Field, camel_case
from pywire.model.schema import full_name
from pywire.proto.export.as_python.imports import FUTURE
from pywire.proto.python_names import is_attribute_in_source, is_member_in_source, python_names


@dataclass(eq=False)
class ClassPlan:
    """The plan for one class statement that will be printed."""

    schema: Any
    """The `Schema` or `EnumSchema` to print. For a servicer class, this is the `Service`."""
    fields: list[Field]
    base: type | None
    """The base class, if this class only adds extensions to a class that comes with pywire."""
    path: tuple[str, ...] = ()
    """The Python names of the enclosing classes and of this class, as in `("Order", "Item")`."""
    nested: list[ClassPlan] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    """For the name of each field or member, its name in Python."""

    def names(self) -> set[str]:
        """Return the names that the class body defines: fields, enum members and nested classes."""
        return {*self.attributes.values(), *(inner.path[-1] for inner in self.nested)}

    def walk(self) -> Iterator[ClassPlan]:
        """Yield this class and every class nested in it, at any depth."""
        yield self
        for inner in self.nested:
            yield from inner.walk()


def lay_out(classes: Mapping[str, ClassPlan]) -> list[ClassPlan]:
    """Nest, name and order the classes, and return the top-level classes.

    The keys of `classes` are full names. If two packages have a type of the same name, the later
    class gets the package in its name: `shop.Order` becomes `ShopOrder`.
    """
    top: dict[ClassPlan, str] = {}
    taken: set[str] = set()
    for name, each in classes.items():
        scope, _, short = name.rpartition(".")
        if scope in classes:
            classes[scope].nested.append(each)
        else:
            with_package = camel_case("_" + name.replace(".", "_"))
            top[each] = with_package if short in taken else short
            taken.add(short)
    names = python_names(top.values(), is_attribute_in_source, [FUTURE])
    for each, name in zip(top, names, strict=True):
        _assign_names(each, (name,))
    return _ordered(list(top))


def _assign_names(outer: ClassPlan, path: tuple[str, ...]) -> None:
    """Give a class its Python `path`, and choose the names of everything inside the class.

    If names clash, nested classes have the first choice, then fields, and then extensions.
    """
    outer.path = path
    if isinstance(outer.schema, EnumSchema):
        members = outer.schema.by_name
        attributes = python_names(members, is_member_in_source)
        outer.attributes = dict(zip(members, attributes, strict=True))
        return
    fields = sorted(outer.fields, key=lambda each: bool(each.extension))
    names = [inner.schema.name for inner in outer.nested] + [f.extension or f.name for f in fields]
    inherited = dir(outer.base) if outer.base else ()
    short_names = [name.rpartition(".")[2] for name in names]
    found = python_names(short_names, is_attribute_in_source, inherited)
    for inner, name in zip(outer.nested, found, strict=False):
        _assign_names(inner, (*path, name))
    outer.attributes = dict(zip([f.name for f in fields], found[len(outer.nested) :], strict=True))
    outer.nested = _ordered(outer.nested)


def _ordered(siblings: Sequence[ClassPlan]) -> list[ClassPlan]:
    """Sort the classes so that each class comes after the classes that its fields use.

    That is not always possible where classes use each other. Otherwise the given order is kept.
    """
    sibling_by_name = {inner.schema.name: each for each in siblings for inner in each.walk()}

    def used(user: ClassPlan) -> Iterator[ClassPlan]:
        types = (each.type for inner in user.walk() for each in inner.fields)
        names = (full_name(kind) for kind in types if isinstance(kind, type))
        return (sibling_by_name[name] for name in names if name in sibling_by_name)

    order, seen = [], set()
    stack: list[tuple[ClassPlan | None, Iterator[ClassPlan]]] = [(None, iter(siblings))]
    while stack:
        user, wanted = stack[-1]
        first = next((each for each in wanted if each not in seen), None)
        if first:
            seen.add(first)
            stack.append((first, used(first)))
        else:
            stack.pop()
            if user:
                order.append(user)
    return order
