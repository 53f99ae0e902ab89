"""Measures a classifier, and decides whether a new one may replace the old."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from logpond.base.errors import InputError
from logpond.knowledge.recognise.classifier import Classifier
from logpond.knowledge.recognise.examples import Example, split
from logpond.knowledge.recognise.training import train


@dataclass(frozen=True)
class ClassFigures:
    """How well one category is recognised. `rows` is how many truly have it."""

    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Evaluation:
    """`accuracy` and `classes` judge the best guess for every row, however unsure."""

    rows: int
    accuracy: float
    answered: float
    """The share of rows on which the classifier does not abstain."""
    answered_accuracy: float | None
    classes: dict[str, ClassFigures]


@dataclass(frozen=True)
class Verdict:
    """Whether to replace the old model, with a sentence that says why."""

    replace: bool
    reason: str
    held_out: int
    new_accuracy: float | None = None
    old_accuracy: float | None = None


def evaluate(model: Classifier, examples: Sequence[Example], min_confidence: float) -> Evaluation:
    """Score a model on examples that it was not trained on."""
    if not examples:
        raise InputError("There are no rows to evaluate on. Give at least one text and its label.")
    predictions = model.predict([example.text for example in examples], min_confidence)
    pairs = list(zip(predictions, (example.label for example in examples), strict=True))
    actual = Counter(label for _, label in pairs)
    guessed = Counter(prediction.guess for prediction in predictions)
    right = Counter(label for prediction, label in pairs if prediction.guess == label)
    answers = [prediction.label == label for prediction, label in pairs if prediction.label]
    return Evaluation(
        rows=len(pairs),
        accuracy=right.total() / len(pairs),
        answered=len(answers) / len(pairs),
        answered_accuracy=sum(answers) / len(answers) if answers else None,
        classes={
            label: _figures(right[label], guessed[label], actual[label])
            for label in sorted(actual | guessed)
        },
    )


def judge(new: Classifier, old: Classifier | None, held_out: Sequence[Example]) -> Verdict:
    """A new model replaces the old if it gets at least as many held-out rows right."""
    rows = len(held_out)
    new_accuracy = evaluate(new, held_out, 0).accuracy if held_out else None
    if old is None:
        return Verdict(True, "There is no earlier model.", rows, new_accuracy)
    if new_accuracy is None:
        return Verdict(False, "No row is held out to compare the models on. Add examples.", rows)
    old_accuracy = evaluate(old, held_out, 0).accuracy
    reason = (
        f"On {rows} held-out rows the new model gets {new_accuracy:.1%} right, "
        f"and the old one {old_accuracy:.1%}."
    )
    return Verdict(new_accuracy >= old_accuracy, reason, rows, new_accuracy, old_accuracy)


def retrain(examples: Sequence[Example], old: Classifier | None) -> tuple[Classifier, Verdict]:
    """Train on all but the held-out rows, and judge the result. Save it only if it may replace.

    It is not trained again on all rows afterwards: that would rig the next comparison for it.
    """
    training, held_out = split(examples)
    new = train(training)
    return new, judge(new, old, held_out)


def _figures(right: int, guessed: int, actual: int) -> ClassFigures:
    return ClassFigures(
        rows=actual,
        precision=right / guessed if guessed else 0.0,
        recall=right / actual if actual else 0.0,
        f1=2 * right / (guessed + actual),
    )
