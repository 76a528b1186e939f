"""What an encoder made of the texts that it has read, kept privately between builds."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import Any

import numpy as np
from platformdirs import user_cache_path


class VectorCache:
    """It never fails a build: what cannot be kept or read back is encoded again."""

    def __init__(self, revision: str) -> None:
        self._store = sqlite3.connect(":memory:")
        with suppress(OSError, sqlite3.Error):
            (folder := user_cache_path("dstui")).mkdir(mode=0o700, parents=True, exist_ok=True)
            (path := folder / f"vectors-{revision[:40]}.sqlite").touch(0o600)
            self._store.close()
            self._store = sqlite3.connect(path)
            self._store.execute("create table if not exists vectors (text primary key, vector)")

    def get(self, texts: Iterable[str]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        with suppress(sqlite3.Error):
            for text in texts:
                rows = self._store.execute(
                    "select vector from vectors where text = ?", [_digest(text)]
                )
                found.update((text, np.frombuffer(vector, np.float16)) for (vector,) in rows)
        return found

    def put(self, vectors: dict[str, Any]) -> None:
        rows = ((_digest(text), vector.tobytes()) for text, vector in vectors.items())
        with suppress(sqlite3.Error), self._store:
            self._store.executemany("insert or ignore into vectors values (?, ?)", rows)

    def close(self) -> None:
        self._store.close()


def _digest(text: str) -> bytes:
    return sha256(text.encode(errors="replace")).digest()[:16]
