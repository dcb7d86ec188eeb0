"""A trainer's settings are one dataclass, from which its flags are made."""

import argparse
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

_Value = TypeVar("_Value")


class InputError(ValueError):
    """A setting or a file is at fault."""


def setting(default: _Value, meaning: str, *allowed: _Value) -> _Value:
    """A field. A number is `allowed` from the first value to the second, and a text among them if
    there are any. A tuple holds the texts of a flag that may be repeated."""
    metadata = {"meaning": meaning, "allowed": allowed}
    return dataclasses.field(default=default, metadata=metadata)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_typed(name: str, value: object) -> str:
    """A setting as it stands on the command line."""
    values = value if isinstance(value, tuple) else () if value == "" else (value,)
    return " ".join(f"{flag(name)} {it}" for it in values) or f"no {flag(name)}"


def add_flags(parser: argparse.ArgumentParser, methods: Mapping[str, Any]) -> None:
    first = next(iter(methods))
    group = parser.add_argument_group("settings")
    meaning = f"the defaults of the other settings [default: {first}]"
    group.add_argument("--method", choices=list(methods), default=first, help=meaning)
    for field in dataclasses.fields(methods[first]):
        values = {name: getattr(method, field.name) for name, method in methods.items()}
        default = values[first]
        others = "".join(f"; {name}: {it}" for name, it in values.items() if it != default)
        kinds: dict[type, dict[str, Any]] = {
            bool: {"action": argparse.BooleanOptionalAction},
            str: {"choices": field.metadata["allowed"] or None},
            tuple: {"action": "append"},
            int: {"type": int, "metavar": "N"},
            float: {"type": float, "metavar": "X"},
        }
        defaults = "" if default in ("", ()) else f" [{default}{others}]"
        meaning = field.metadata["meaning"] + defaults
        group.add_argument(flag(field.name), help=meaning, **kinds[type(default)])


def read_flags(arguments: argparse.Namespace, methods: Mapping[str, _Value]) -> _Value:
    method: Any = methods[arguments.method]
    given = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(method)}
    changes = {name: value for name, value in given.items() if value is not None}
    return changed(methods[arguments.method], changes, flag)


def changed(settings: _Value, changes: Mapping[str, Any], shown: Callable[[str], str]) -> _Value:
    """`settings` with `changes`, which are checked. An error names a setting as it is `shown`."""
    defaults: Any = settings
    fields, checked = {field.name: field for field in dataclasses.fields(defaults)}, {}
    for name, value in changes.items():
        if name not in fields:
            raise InputError(f"there is no setting {shown(name)}; there are {', '.join(fields)}")
        kind = type(getattr(defaults, name))
        if kind is tuple:
            value = tuple(value) if isinstance(value, list | tuple) else (value,)
        elif not isinstance(value, (int, float) if kind is float else kind):
            raise InputError(f"{shown(name)} is {value!r}, but must be of the type {kind.__name__}")
        elif kind in (int, float):
            low, high = fields[name].metadata["allowed"]
            if not low <= value <= high:
                raise InputError(f"{shown(name)} is {value}, but must be from {low} to {high}")
        checked[name] = value
    return cast(_Value, dataclasses.replace(defaults, **checked))
