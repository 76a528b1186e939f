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
        try:
            saved = json.loads(_path().read_bytes())
            theme = saved["theme"] if saved["theme"] in THEMES else cls.theme
            recent = [name for name in saved["recent"] if Path(name).is_file()]
            return cls(theme, bool(saved["ascii"]), recent)
        except (OSError, ValueError, KeyError, TypeError):
            return cls()

    def remember(self, file: str | Path) -> None:
        name = os.path.abspath(os.path.expanduser(file))
        if os.path.isfile(name):
            self.recent = list(dict.fromkeys([name, *self.recent]))[:_MOST_RECENT]
            self.save()

    def save(self) -> None:
        with suppress(OSError, DstuiError):
            _path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(_path(), durable=False) as file:
                file.write(json.dumps(asdict(self), indent=1).encode())


def _path() -> Path:
    return user_config_path("dstui") / "preferences.json"
