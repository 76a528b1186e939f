"""A text as counts of its words, pairs of words and runs of characters, each known by a hash."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize
from zlib import crc32

import numpy as np
from scipy import sparse

from dstui.arrays import Floats, Integers

MAX_CHARACTERS = 5_000
FIRST_RUN = 2**29
"""Words and pairs are numbered below this, and runs of characters above."""
_RUNS = range(2, 6)
_SYLLABLES = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_AROUND = re.compile(r"^\W+|\W+$")


class Worded(NamedTuple):
    """For each text column, rows × hashes of counts; and the other columns as numbers."""

    counts: list[Any]
    others: Floats

    def __len__(self) -> int:
        return len(self.others)


def term_counts(texts: Sequence[str]) -> Any:
    """Rows × hashes. Runs of characters depend only on a word, so each word is cut up once."""
    places: dict[str, int] = {}
    split = [normalize("NFKC", text[:MAX_CHARACTERS]).lower().split() for text in texts]
    tokens = np.array(
        [places.setdefault(w, len(places)) for words in split for w in words], np.intp
    )
    rows = np.arange(len(split)).repeat([len(words) for words in split])
    of_words = [_hashes(word) for word in places]
    sizes = np.array([len(own) for own in of_words], dtype=np.intp)
    flat, starts = np.concatenate([np.empty(0, np.int32), *of_words]), sizes.cumsum() - sizes
    words, together = flat[starts][tokens].astype(np.int64), rows[1:] == rows[:-1]
    pairs = ((words[:-1] * 1_000_003 + words[1:]) % FIRST_RUN)[together]
    counts = sizes[tokens]
    entries = (starts[tokens] + counts - counts.cumsum()).repeat(counts) + np.arange(counts.sum())
    at = (
        np.r_[rows.repeat(counts), rows[1:][together]].astype(np.int32),
        np.r_[flat[entries], pairs].astype(np.int32),
    )
    # SciPy 1.13.0 adds up repeated entries only on this way to CSR.
    return sparse.coo_array(
        (np.ones(len(at[0]), np.float32), at), (len(split), 2 * FIRST_RUN)
    ).tocsr()


@lru_cache(maxsize=100_000)
def _hashes(word: str) -> Integers:
    """The word's own, and then those of its runs. Scripts without spaces have runs of one too."""
    padded = f" {word} "
    runs = [padded[i : i + n] for n in _RUNS for i in range(len(padded) - n + 1)]
    terms = [_AROUND.sub("", word), *runs, *_SYLLABLES.findall(word)]
    hashes = np.array(
        [crc32(term.encode(errors="replace")) % FIRST_RUN for term in terms], np.int32
    )
    hashes[1:] += FIRST_RUN
    return hashes
