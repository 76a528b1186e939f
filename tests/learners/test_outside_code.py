import os

import pytest

from dstui.learners.learner import Learner
from dstui.learners.pools import LearnerSpec

LEARNER = """
from sklearn.naive_bayes import GaussianNB
from . import early
class Mine(GaussianNB):
    def fit(self, X, y):
        import late_helper
"""
FILES = {
    "kit/__init__.py": "",
    "kit/mine.py": LEARNER,
    "kit/early.py": "from .deep.est import VALUE",
    "kit/deep/__init__.py": "",
    "kit/deep/est.py": "VALUE = 1",
    "late_helper.py": "raise SystemExit",
    "unrelated.py": "",
}


@pytest.mark.parametrize("edited", FILES)
def test_an_edit_to_any_module_that_a_learner_imports_renews_its_fits(edited, here, monkeypatch):
    kit = "kit" + str(list(FILES).index(edited))
    for name, text in FILES.items():
        path = here / name.replace("kit", kit)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    monkeypatch.syspath_prepend(here)
    learner = Learner.made(LearnerSpec("mine", f"{kit}.mine.Mine"), 100)
    before = learner.fingerprint
    os.utime(here / edited.replace("kit", kit), (1, 1))
    assert (learner.fingerprint == before) == (edited == "unrelated.py")
