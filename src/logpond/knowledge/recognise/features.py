# mypy: disable-error-code="import-untyped"
"""Turns Chinese or English text into TF-IDF vectors, with no dictionary or word segmenter.

A change here makes stored models wrong: raise `classifier.FORMAT` with it.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

# Terms are stored as hashes, so a model file holds no words from anybody's pages.
BUCKETS = 2**22
_MOST_COLUMNS = 300_000
_MOST_TOKENS = 1_000  # The topic shows early, and long pages would only cost memory.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"  # kana and Han
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]{{1,40}}|\d{{1,20}}|[^\w\s]")


def tokens(text: str) -> list[str]:
    """The opening words, numbers and punctuation marks. Each Chinese character is a word."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return [match[0] for match in islice(_TOKEN.finditer(folded), _MOST_TOKENS)]


def terms(text: str) -> list[str]:
    """Tokens, pairs of neighbours, and pieces of words, which stand in for stemming."""
    words = tokens(text)
    numbers = [f"={word}" for word in words if word.isdecimal()]
    # What follows a number says more than its value does: 2011年 and 2012年 are alike.
    shapes = ["0" * len(word) if word.isdecimal() else word for word in words]
    pairs = [f"{left} {right}" for left, right in pairwise(["", *shapes, ""])]
    pieces = [
        "#" + f"<{word}>"[start : start + 4]
        for word in words
        if word.isalpha()
        for start in range(len(word) - 1)
    ]
    return [*numbers, *shapes, *pairs, *pieces] if words else []


def count_terms(texts: Sequence[str]) -> csr_matrix:
    """One row a text, one column a hash bucket."""
    hasher = FeatureHasher(BUCKETS, input_type="string", alternate_sign=False)
    return csr_matrix(hasher.transform(map(terms, texts)))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The buckets seen in training, in order, and how rare each was."""

    buckets: NDArray[np.int64]
    idf: NDArray[np.float32]

    @classmethod
    def fit(cls, counts: csr_matrix) -> "Vocabulary":
        """Keep the most widespread terms."""
        buckets, texts = np.unique(counts.indices, return_counts=True)
        kept = np.sort(np.argsort(-texts, kind="stable")[:_MOST_COLUMNS])
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + texts[kept]))
        return cls(buckets[kept].astype(np.int64), idf.astype(np.float32))

    def vectors(self, counts: csr_matrix) -> csr_matrix:
        """Unknown terms count in a text's length, so one known word in a strange text is weak."""
        idf = np.full(BUCKETS, self.idf.max(), np.float32)
        idf[self.buckets] = self.idf
        weighted = counts.copy()
        weighted.data = (1 + np.log(counts.data)) * idf[counts.indices]
        return normalize(weighted, copy=False)[:, self.buckets]
