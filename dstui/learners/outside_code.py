"""The code behind a learner of the user's, so that an edit to it is noticed."""

import ast
import os
import sys
import sysconfig
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path


def outside_code(kind: type) -> list[tuple[str, int, int]]:
    """The files that a user's class is, or may be, made of, with when each was last changed.

    A module can be imported while a fit runs, so imports are read from the source. Installed
    packages count by their first file, which an upgrade replaces.
    """
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    waiting, stamps = [base.__module__ for base in kind.__mro__], {}
    while waiting:
        module = _found_module(waiting.pop())
        if module is None or not module.has_location or (path := str(module.origin)) in stamps:
            continue
        with suppress(OSError, SyntaxError, ValueError):
            status = os.stat(path)
            stamps[path] = status.st_mtime_ns, status.st_size
            if not path.startswith(installed) and not module.name.startswith("dstui."):
                waiting += _imports(Path(path).read_bytes(), module.parent or "")
    return [(path, *stamp) for path, stamp in sorted(stamps.items())]


def _found_module(name: str) -> ModuleSpec | None:
    """Nothing is imported to find it, so a user's code does not run."""
    found = None
    for depth in range(1, name.count(".") + 2):
        within = found.submodule_search_locations if found else None
        if found and within is None:
            return None
        part = ".".join(name.split(".")[:depth])
        found = getattr(sys.modules.get(part), "__spec__", None) or PathFinder.find_spec(
            part, within
        )
        if found is None:
            return None
    return found


def _imports(source: bytes, package: str) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = (
                package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            )
            module = ".".join(filter(None, [*parents, node.module]))
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names + [name.rpartition(".")[0] for name in names if "." in name]
