import pytest
import yaml

from logpond.base.bundled import DBT_PROJECT

MODELS = sorted((DBT_PROJECT / "models").rglob("*.sql"))


def test_the_models_are_found():
    assert "url_traffic.sql" in {model.name for model in MODELS}


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.stem)
def test_a_model_has_a_description_a_data_test_and_a_unit_test(model):
    text = model.with_suffix(".yml").read_text()
    declared = yaml.safe_load(text)
    assert declared["models"][0]["description"]
    assert "data_tests" in text
    assert model.stem in {test["model"] for test in declared["unit_tests"]}
