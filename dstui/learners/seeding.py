"""Random numbers for our own learners."""

from typing import Any

import numpy as np

from dstui.arguments import whole_number


def seeded_generator(random_state: Any) -> np.random.Generator:
    """A generator of the fit's own, so that fits in other threads cannot disturb it."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    elif random_state is not None:
        random_state = whole_number("random_state", random_state, 0, 2**64 - 1)
    return np.random.default_rng(random_state)
