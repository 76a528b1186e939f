"""Every guide. Light to import: the palette lists the keys of steps that are not loaded yet."""

from dstui.app.keys import ANY_TABLE, ANYWHERE, Guide, Key
from dstui.app.steps.build.guide import GUIDE as BUILD
from dstui.app.steps.compare.guide import GUIDE as COMPARE
from dstui.app.steps.data.guide import GUIDE as DATA
from dstui.app.steps.explore.guide import GUIDE as EXPLORE
from dstui.app.steps.label.guide import GUIDE as LABEL
from dstui.app.steps.learners.guide import GUIDE as LEARNERS
from dstui.app.steps.predict.guide import GUIDE as PREDICT
from dstui.app.steps.subsets.guide import GUIDE as SUBSETS
from dstui.plan import SETTINGS

GUIDES = (ANYWHERE, ANY_TABLE, DATA, LEARNERS, BUILD, LABEL, EXPLORE, SUBSETS, COMPARE, PREDICT)


_KEYED = {name for guide in GUIDES for key in guide.keys if key.asks for name in key.settings}
OTHER_SETTINGS = Guide(
    "settings",
    tuple(
        Key("", f"set('{name}')", f"Set {setting.noun}: {setting.help}", settings=(name,))
        for name, setting in SETTINGS.items()
        if name not in _KEYED
    ),
)
"""Those that have no key of their own are in the palette."""
