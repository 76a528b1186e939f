"""Every guide. Light to import: the palette lists the keys of steps that are not loaded yet."""

from dstui.app.keys import ANY_TABLE, ANYWHERE
from dstui.app.steps.build.guide import GUIDE as BUILD
from dstui.app.steps.compare.guide import GUIDE as COMPARE
from dstui.app.steps.data.guide import GUIDE as DATA
from dstui.app.steps.explore.guide import GUIDE as EXPLORE
from dstui.app.steps.learners.guide import GUIDE as LEARNERS
from dstui.app.steps.predict.guide import GUIDE as PREDICT
from dstui.app.steps.subsets.guide import GUIDE as SUBSETS

GUIDES = (ANYWHERE, ANY_TABLE, DATA, LEARNERS, BUILD, EXPLORE, SUBSETS, COMPARE, PREDICT)
