"""What the app remembers between runs. Losing it is no reason to stop."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from platformdirs import user_config_path

from dstui.errors import DstuiError
from dstui.files import replacing

THEMES = {"dark": "dstui-dark", "light": "dstui-light", "terminal": "ansi-dark"}
_MOST_RECENT = 4


@dataclass
class Preferences:
    theme: str = "dark"
    ascii: bool = False
    recent: list[str] = field(default_factory=list)

    @classmethod
    def load(cls) -> "Preferences":
        """Each value that makes no sense is replaced by its default."""
        try:
            saved = dict(json.loads(_path().read_bytes()))
        except (OSError, ValueError, TypeError, RuntimeError):
            return cls()
        theme, recent = saved.get("theme"), saved.get("recent")
        names = recent if isinstance(recent, list) else []
        return cls(
            theme if theme in list(THEMES) else cls.theme,
            saved.get("ascii") is True,
            [n for n in names if isinstance(n, str) and os.path.isfile(n)][:_MOST_RECENT],
        )

    def remember(self, file: str | Path) -> None:
        name = os.path.abspath(os.path.expanduser(file))
        if os.path.isfile(name):
            self.recent = list(dict.fromkeys([name, *self.recent]))[:_MOST_RECENT]
            self.save()

    def save(self) -> None:
        with suppress(OSError, RuntimeError, DstuiError):
            _path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(_path(), durable=False) as file:
                file.write(json.dumps(asdict(self), indent=1).encode())


def _path() -> Path:
    return user_config_path("dstui") / "preferences.json"
