# mypy: disable-error-code="import-untyped"
"""A trained text classifier, and its file."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from logpond.errors import InputError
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

    def save(self, path: Path) -> None:
        """Write plain arrays, and replace `path` in one step."""
        path.parent.mkdir(parents=True, exist_ok=True)
        staged = path.with_name(f".{path.name}.{uuid4().hex}")
        try:
            with staged.open("wb") as file:
                np.savez_compressed(
                    file,
                    format=FORMAT,
                    labels=np.array(self.labels),
                    buckets=self.vocabulary.buckets,
                    idf=self.vocabulary.idf,
                    weights=self.weights,
                )
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        """Read a model. Nothing in the file is ever run."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                if arrays["format"] != FORMAT:
                    raise InputError(f"{path} is from another version of Logpond. Train it again.")
                vocabulary = Vocabulary(arrays["buckets"], arrays["idf"])
                model = cls(tuple(map(str, arrays["labels"])), vocabulary, arrays["weights"])
            model._check()
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Train a model.") from None
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error):
            raise InputError(f"{path} is damaged, or not a text model. Train it again.") from None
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
