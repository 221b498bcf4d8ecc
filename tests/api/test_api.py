"""A user can name every type that the Python API returns, without importing from earmark's inner modules."""

import inspect
import sys
from typing import get_args

import pytest

import earmark


def annotation_types(annotation, module):
    """Yield every class in an annotation. A name that the module imports only for type checking must be exported."""
    if isinstance(annotation, str):
        exported = {name: getattr(earmark, name) for name in earmark.__all__}
        annotation = eval(annotation, exported | vars(sys.modules[module]))
    if isinstance(annotation, type):
        yield annotation
    for argument in annotation if isinstance(annotation, list) else get_args(annotation):
        if not isinstance(argument, str):  # a string here is the value of a Literal
            yield from annotation_types(argument, module)


def public_functions(exported):
    """Return an exported function, or the public methods and properties of an exported class."""
    members = [exported]
    if isinstance(exported, type):
        members = [member for name, member in inspect.getmembers(exported) if name[0] != "_" or name == "__next__"]
    functions = [member.fget if isinstance(member, property) else member for member in members]
    return [function for function in functions if inspect.isfunction(function) or inspect.ismethod(function)]


def test_every_exported_name_resolves():
    assert [name for name in earmark.__all__ if not hasattr(earmark, name)] == []


def test_every_earmark_type_that_is_returned_is_exported():
    exported = [getattr(earmark, name) for name in earmark.__all__]
    returned = {
        kind
        for item in exported
        for function in public_functions(item)
        for kind in annotation_types(function.__annotations__["return"], function.__module__)
        if kind.__module__.startswith("earmark.")
    }
    assert {earmark.Hit, earmark.Score, earmark.Partial} <= returned  # from a list, a lazy import and a union
    assert returned - set(exported) == set()


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'Store'"):
        _ = earmark.Store
