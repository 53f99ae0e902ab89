"""The page classifier's accuracy in ten folds: `python benchmarks/text_classifier.py FILE`.

FILE is CSV with `text` and `label`. Row n is in fold n mod 10. Each fold is scored by
`logpond evaluate text`, and by plain character TF-IDF with a linear SVM for comparison.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from logpond.base.sheets import write_sheet
from logpond.knowledge.recognise.examples import Example, read_examples

FOLDS = 10


def by_logpond(folder: Path, training: list[Example], test: list[Example]) -> float:
    command = [sys.executable, "-m", "logpond", "-C", str(folder), "evaluate", "text", "--json"]
    for name, rows in (("train", training), ("test", test)):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            write_sheet(file, ["text", "label"], ((row.text, row.label) for row in rows))
        command += [f"--{name}", str(folder / name)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["accuracy"]


def by_plain_recipe(training: list[Example], test: list[Example]) -> float:
    plain = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 2)), LinearSVC())
    plain.fit([row.text for row in training], [row.label for row in training])
    return plain.score([row.text for row in test], [row.label for row in test])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    rows = read_examples(parser.parse_args().file)
    ours, plain = [], []
    with TemporaryDirectory() as folder:
        for fold in range(FOLDS):
            training = [row for n, row in enumerate(rows) if n % FOLDS != fold]
            ours.append(by_logpond(Path(folder), training, rows[fold::FOLDS]))
            plain.append(by_plain_recipe(training, rows[fold::FOLDS]))
    for name, scores in (("Logpond", ours), ("The plain recipe", plain)):
        print(f"{name}: {mean(scores):.2%} (folds from {min(scores):.1%} to {max(scores):.1%})")


if __name__ == "__main__":
    main()
