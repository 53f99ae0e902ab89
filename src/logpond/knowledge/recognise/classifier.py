# mypy: disable-error-code="import-untyped"
"""A trained text classifier, and its file."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from logpond.base.errors import InputError
from logpond.knowledge.recognise.features import BUCKETS, Vocabulary, count_terms

FORMAT = 1
_BATCH = 2_000


@dataclass(frozen=True)
class Prediction:
    """The classifier's view of one text."""

    label: str | None
    """None when it abstains."""
    guess: str
    """The likeliest category, also when it abstains: a suggestion for review."""
    confidence: float
    """The estimated chance that the guess is right, for text like that it was trained on."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """A linear model whose scores are calibrated log-odds. `training.train` makes one."""

    labels: tuple[str, ...]
    vocabulary: Vocabulary
    weights: NDArray[np.float32]
    """One row a term, one column a label."""

    def predict(self, texts: Sequence[str], min_confidence: float) -> list[Prediction]:
        """Classify texts. Many at once is much faster than one at a time."""
        return [
            self._prediction(scores, min_confidence)
            for start in range(0, len(texts), _BATCH)
            for scores in self._scores(texts[start : start + _BATCH])
        ]

    def to_bytes(self) -> bytes:
        """A NumPy `.npz` file of plain arrays."""
        file = BytesIO()
        np.savez_compressed(
            file,
            format=FORMAT,
            labels=np.array(self.labels),
            buckets=self.vocabulary.buckets,
            idf=self.vocabulary.idf,
            weights=self.weights,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Classifier":
        """Read a model. Nothing in the file is ever run."""
        try:
            with np.load(BytesIO(content), allow_pickle=False) as arrays:
                if arrays["format"] != FORMAT:
                    raise InputError("The text model is from another version of Logpond.")
                vocabulary = Vocabulary(arrays["buckets"], arrays["idf"])
                model = cls(tuple(map(str, arrays["labels"])), vocabulary, arrays["weights"])
            model._check()
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error):
            raise InputError("The text model is damaged.") from None
        return model

    def _check(self) -> None:
        buckets, idf = self.vocabulary.buckets, self.vocabulary.idf
        if not (
            self.weights.shape == (len(buckets), len(self.labels))
            and buckets.shape == idf.shape
            and buckets.dtype.kind == "i"
            and 0 <= buckets.min() <= buckets.max() < BUCKETS
            and np.isfinite(self.weights).all()
        ):
            raise ValueError("the arrays do not fit together")

    def _scores(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return np.asarray(self.vocabulary.vectors(count_terms(texts)) @ self.weights)

    def _prediction(self, scores: NDArray[np.float64], min_confidence: float) -> Prediction:
        guess, confidence = self.labels[scores.argmax()], float(softmax(scores).max())
        # All zeros means that no term was known, which no threshold should turn into a label.
        is_sure = confidence >= min_confidence and scores.any()
        return Prediction(guess if is_sure else None, guess, confidence)
