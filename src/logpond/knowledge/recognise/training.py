# mypy: disable-error-code="import-untyped"
"""Trains one linear SVM a category, and calibrates their scores.

Each SVM sees terms stretched by how strongly they point to or away from its category, after the
NB-SVM idea. That helps on short texts, and the result is still one weight a term. There is no
intercept, so a text of unknown terms scores alike everywhere and gets no label.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix, diags
from scipy.special import log_softmax
from sklearn.svm import LinearSVC

from logpond.base.errors import InputError
from logpond.knowledge.recognise.classifier import Classifier
from logpond.knowledge.recognise.examples import Example, text_hash
from logpond.knowledge.recognise.features import Vocabulary, count_terms, tokens

_C = 0.5
_SMOOTHING = 0.1
_FOLDS = 3
_SHARPEST = 20.0


def train(examples: Iterable[Example]) -> Classifier:
    """Train on every example. The same examples give the same model, in whatever order."""
    rows = _distinct(examples)
    labels, classes = np.unique([row.label for row in rows], return_inverse=True)
    if len(labels) < 2:
        raise InputError(
            f"Training needs texts of at least two categories, and has {len(labels)}. "
            "Add examples of others."
        )
    counts = count_terms([row.text for row in rows])
    vocabulary, weights = _fit(counts, classes)
    weights *= _sharpness(counts, classes)
    return Classifier(tuple(map(str, labels)), vocabulary, weights)


def _distinct(examples: Iterable[Example]) -> list[Example]:
    """Copies of a text would sit on both sides of a fold, and inflate the confidence."""
    by_key = {(row.label, text_hash(row.text)): row for row in examples if tokens(row.text)}
    return [by_key[key] for key in sorted(by_key)]


def _fit(counts: csr_matrix, classes: NDArray[np.intp]) -> tuple[Vocabulary, NDArray[np.float32]]:
    vocabulary = Vocabulary.fit(counts)
    vectors = vocabulary.vectors(counts)
    columns = [_fit_one(vectors, classes == index) for index in range(classes.max() + 1)]
    return vocabulary, np.column_stack(columns).astype(np.float32)


def _fit_one(vectors: csr_matrix, is_member: NDArray[np.bool_]) -> NDArray[np.float64]:
    inside = vectors.T @ is_member + _SMOOTHING
    outside = vectors.T @ ~is_member + _SMOOTHING
    stretch = np.hypot(1, np.log(inside / inside.sum()) - np.log(outside / outside.sum()))
    svm = LinearSVC(C=_C, fit_intercept=False, dual=True, tol=1e-2, random_state=0)
    return np.asarray(svm.fit(vectors @ diags(stretch), is_member).coef_[0] * stretch)


def _sharpness(counts: csr_matrix, classes: NDArray[np.intp]) -> float:
    """The factor that turns scores into log-odds, fitted by cross-validation."""
    # Rows are sorted by class, so this deals each class evenly. A class of one cannot be left out.
    folds = np.where(np.bincount(classes)[classes] > 1, np.arange(len(classes)) % _FOLDS, -1)
    tested = folds >= 0
    if not tested.any():
        return 1.0
    scores = np.zeros((len(classes), classes.max() + 1))
    for fold in np.unique(folds[tested]):
        vocabulary, weights = _fit(counts[folds != fold], classes[folds != fold])
        scores[folds == fold] = vocabulary.vectors(counts[folds == fold]) @ weights
    return _best_factor(scores[tested], classes[tested])


def _best_factor(scores: NDArray[np.float64], classes: NDArray[np.intp]) -> float:
    # Targets stop short of certainty, or a few easy rows would make the model sure of everything.
    rows, width = scores.shape
    doubt = 1 / (rows + 2)
    targets = np.where(np.arange(width) == classes[:, None], 1 - doubt, doubt / (width - 1))
    best = minimize_scalar(
        lambda factor: -(targets * log_softmax(factor * scores, axis=1)).sum(),
        bounds=(0, _SHARPEST),
        method="bounded",
    )
    return float(best.x)
