"""Tells whether a variant has replaced a framework's functions, which a reference must not call."""

import sys
from collections.abc import Mapping
from types import FunctionType, ModuleType

from . import user_files

# The frameworks' public modules and classes, each with a copy of what it held.
namespaces: dict[int, tuple[object, dict[str, object]]] = {}


def remember() -> None:
    """Only before the first variant's code has run."""
    if namespaces:
        return
    for name, module in list(sys.modules.items()):
        is_public = name.partition(".")[0] in user_files.FRAMEWORKS and "._" not in name
        if is_public and type(module) is ModuleType:
            classes = [value for value in vars(module).values() if issubclass(type(value), type)]
            for owner in (module, *classes):
                if id(owner) not in namespaces:
                    namespaces[id(owner)] = (owner, dict(vars(owner)))


def is_frameworks_own(value: object) -> bool:
    """As are the wrappers that torch.compile puts in place."""
    file = value.__code__.co_filename if type(value) is FunctionType else ""
    return "/_" in file and user_files.is_installed(file)


def has_patch(now: Mapping[str, object], before: dict[str, object], is_class: bool) -> bool:
    # A class's new member may hide one that it inherits.
    return any(
        value is not before.get(name) and callable(value) and not is_frameworks_own(value)
        for name, value in now.items()
        if is_class or callable(before.get(name))
    )


def are_in_place() -> bool:
    return any(
        has_patch(vars(owner), before, isinstance(owner, type))
        for owner, before in namespaces.values()
    )
