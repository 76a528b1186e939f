"""Which code makes a fit. Fits from other code must not be mixed with ours, or cached as ours."""

import re
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_PROSE = re.compile(rb'""".*?"""|^ *#[^\n]*', re.DOTALL | re.MULTILINE)


def libraries() -> dict[str, str]:
    return {
        "scikit-learn": import_module("sklearn").__version__,
        "NumPy": import_module("numpy").__version__,
        "LightGBM": _installed("lightgbm"),  # which is slow to import
    }


def software() -> dict[str, str]:
    """dstui counts by its source, since a checkout changes without a new version."""
    return {"dstui": f"source {source_digest(('.',))[:8]}", **libraries()}


@cache
def source_digest(parts: tuple[str, ...], without: tuple[str, ...] = ()) -> str:
    """A digest of the code in these folders and files, apart from docstrings and comments."""
    digest = sha256()
    for part in (_PACKAGE / name for name in parts):
        for path in sorted(part.rglob("*.py")) if part.is_dir() else [part]:
            if path.relative_to(_PACKAGE).as_posix() not in without:
                lines = _PROSE.sub(b"", path.read_bytes()).splitlines()
                digest.update(b"\n".join(line for line in lines if line.strip()))
    return digest.hexdigest()


_installed = cache(version)
