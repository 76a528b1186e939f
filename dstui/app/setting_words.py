"""The engine's messages carry settings. The app says its own keys for them."""

from dstui.app.keys import ANYWHERE, STEPS
from dstui.app.steps.guides import GUIDES
from dstui.declaring import Setting
from dstui.miss_costs import BALANCED
from dstui.plan import SETTINGS
from dstui.words import Flag, flags_in, reworded


def in_keys(text: str) -> str:
    """Such as "use t (class column) in step 1 on age" for "use --target age"."""
    if not flags_in(text):
        return text
    return reworded(text, lambda words, _: _worded(words) if isinstance(words, Flag) else words)


def setting_of(flag: Flag) -> Setting | None:
    return next((s for s in SETTINGS.values() if flag.name in (s.flag, f"no-{s.flag}")), None)


def _worded(flag: Flag) -> str:
    if (setting := setting_of(flag)) is None:
        return flag
    if flag.value == BALANCED:
        return "B"
    keys = ((g, k) for g in GUIDES for k in g.keys if setting.name in k.settings)
    guide, key = next(keys, (ANYWHERE, None))
    if key is None:
        return f"{setting.noun}{'' if flag.value is None else f' = {flag.value}'} (Ctrl+P)"
    name = key.names[0]
    step = f" in step {STEPS.index(guide.step) + 1}" if guide.step in STEPS else ""
    if not key.asks:
        return f"{name}{step}"
    if flag.value is None:
        return f"{setting.noun} ({name}{step})"
    link = "on" if setting.notation.metavar in ("COLUMN", "COLUMNS") else "with"
    return f"{name} ({setting.noun}){step} {link} {flag.value}"
