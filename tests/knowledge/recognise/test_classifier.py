import random
from io import BytesIO

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from logpond.base.errors import InputError
from logpond.knowledge.recognise.classifier import Classifier
from logpond.knowledge.recognise.evaluation import ClassFigures, evaluate, judge, retrain
from logpond.knowledge.recognise.examples import Example, read_examples, split, text_hash
from logpond.knowledge.recognise.training import train
from tests.support import sample

WORDS = {
    "sport": "goal match coach league striker 足球 比赛 球队 冠军 教练",
    "money": "bank shares profit market interest 股票 银行 利率 基金 投资",
}


def generated(rows):
    rng = random.Random(0)
    return [
        Example(" ".join(rng.choices(words.split(), k=6)), label)
        for _ in range(rows // 2)
        for label, words in WORDS.items()
    ]


@pytest.fixture(scope="module")
def model():
    return train(generated(100))


def test_chinese_and_english_are_labelled(model):
    texts = ["球队赢得足球比赛冠军", "Banks: profits, interest and SHARES"]
    assert [prediction.label for prediction in model.predict(texts, 0.7)] == ["sport", "money"]
    assert model.predict([], 0.7) == []


@pytest.mark.parametrize(
    "text", ["", "今天多云转晴", "goal bank", "Knead the dough, then let it rise"]
)
def test_it_abstains_on_strange_or_mixed_text(model, text):
    [prediction] = model.predict([text], 0.7)
    assert prediction.label is None
    assert prediction.guess in WORDS


def test_unknown_text_gets_no_label_at_any_threshold(model):
    assert model.predict(["晴"], 0)[0].label is None


def test_order_and_copies_do_not_change_the_model(model):
    assert np.array_equal(train(generated(100)[::-1] * 2).weights, model.weights)


@pytest.mark.parametrize("rows", [2, 3, 4])
def test_a_handful_of_examples_is_enough_to_train(rows):
    examples = generated(4)[:rows]
    assert train(examples).predict([examples[0].text], 0)[0].guess == "sport"


@pytest.mark.parametrize("examples", [[], [Example("a", "x"), Example(" ", "y")]])
def test_one_category_is_not(examples):
    with pytest.raises(InputError, match="two categories"):
        train(examples)


def test_a_saved_model_predicts_the_same(model):
    assert Classifier.from_bytes(model.to_bytes()).predict(["goal"], 0) == model.predict(
        ["goal"], 0
    )


@pytest.mark.parametrize(
    "change", [{"labels": np.array(["a", "b"], object)}, {"format": 0}, {"idf": np.ones(1)}]
)
def test_a_pickled_foreign_or_inconsistent_model_is_refused(model, change):
    changed = BytesIO()
    with np.load(BytesIO(model.to_bytes())) as saved:
        np.savez(changed, **dict(saved) | change)
    with pytest.raises(InputError, match="The text model is"):
        Classifier.from_bytes(changed.getvalue())


@pytest.mark.parametrize("content", [b"", b"junk", b"PK\x03\x04cut"])
def test_a_damaged_model_is_refused(content):
    with pytest.raises(InputError, match="damaged"):
        Classifier.from_bytes(content)


def test_held_out_rows_stay_held_out_as_examples_grow_or_change_label():
    _, held_out = split(generated(200))
    training, _ = split(Example(row.text.upper(), "other") for row in generated(600))
    assert 5 < len(held_out) < 40
    assert {row.text.upper() for row in held_out}.isdisjoint(row.text for row in training)


def test_the_hash_that_picks_them_never_changes():
    assert text_hash("足球 Goal") == 14208286290806296533


def test_only_a_model_that_is_no_worse_replaces_the_old():
    examples = generated(200)
    good, first = retrain(examples, None)
    assert first.replace
    assert retrain(examples, good)[1].replace
    swapped = Classifier(good.labels[::-1], good.vocabulary, good.weights)
    verdict = judge(swapped, good, split(examples)[1])
    assert (verdict.replace, verdict.new_accuracy, verdict.old_accuracy) == (False, 0, 1)
    assert not judge(good, good, []).replace


def test_evaluation_counts_by_class(model):
    sport, money = WORDS.values()
    rows = [(sport, "sport"), (sport, "money"), (money, "money"), (money, "travel")]
    found = evaluate(model, [Example(*row) for row in rows], 0.7)
    assert (found.accuracy, found.answered, found.answered_accuracy) == (0.5, 1, 0.5)
    assert found.classes == {
        "money": ClassFigures(2, 0.5, 0.5, 0.5),
        "sport": ClassFigures(1, 0.5, 1, 2 / 3),
        "travel": ClassFigures(1, 0, 0, 0),
    }


def test_examples_are_read_from_a_spreadsheets_csv(tmp_path):
    (tmp_path / "a.csv").write_text(
        'Texts\n\nLabel;TEXT\nsport ;"足球,\n比赛"\n;\n', encoding="utf-8-sig"
    )
    assert read_examples(tmp_path / "a.csv") == [Example("足球,\n比赛", "sport")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n", "line 1: no header"),
        (b"text,label\n", "no rows"),
        (b"text,label\na,b\nc\n", "line 3: the label is empty"),
        (b"text,label\na,b,c\n", "line 2: there are more cells"),
        (b'text,label\n"a,b\nc,d\n', "quotes"),
        ("text,label\n足球,a".encode("gbk"), "not utf-8"),
    ],
)
def test_a_bad_csv_is_refused_by_line(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.csv.*{message}"):
        read_examples(tmp_path / "a.csv")


def plain_accuracy(training, held_out):
    plain = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 2)), LinearSVC())
    plain.fit([row.text for row in training], [row.label for row in training])
    return plain.score([row.text for row in held_out], [row.label for row in held_out])


def test_real_headlines_are_recognised_with_an_honest_confidence():
    training, held_out = split(read_examples(sample("headlines_zh.csv")))
    model = train(training)
    found = evaluate(model, held_out, 0.7)
    confidences = [p.confidence for p in model.predict([row.text for row in held_out], 0)]
    # A thousand rows place an accuracy only within two points, so the bar is the plain recipe's.
    assert found.accuracy > max(0.85, plain_accuracy(training, held_out))
    assert np.mean(confidences) == pytest.approx(found.accuracy, abs=0.04)
    assert found.answered > 0.75
    assert found.answered_accuracy > 0.92
