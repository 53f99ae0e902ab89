import pytest
import yaml

from logpond.base.errors import SettingsError
from logpond.config.section import Section
from logpond.knowledge.crawl.steps import Step


class Steps(Section):
    steps: tuple[Step, ...]


def test_every_kind_of_step_is_written_back_as_it_was_given():
    given = yaml.safe_load("""
        steps:
          - click: //a[.="re:test("]
          - hover: //nav
          - type: {into: //input, text: jazz, enter: true}
          - select: {in: //select, option: Newest}
          - wait: 1.5s
          - wait: .//ul
          - repeat: {times: 200, steps: [scroll: bottom, scroll: //ul]}
    """)
    steps = Steps.parse(given, "t.yml")
    assert steps.model_dump(mode="json", by_alias=True, exclude_defaults=True) == given


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("clik: //a", "steps.0: unknown key 'clik'.*click"),
        ("scroll", "steps.0: write a step as an action and its value"),
        ("click:", "steps.0: a step needs one of click, hover"),
        ("{click: //a, hover: //a}", "this has click and hover"),
        ("click: //a[", "steps.0.click: '//a.' is not XPath"),
        ("click: //a/@href", "does not select an element"),
        ("click: count(//a)", "does not select an element"),
        ("click: //a[re:test(., 'x')]", "which the browser lacks"),
        ("wait: 2", "steps.0.wait: '2' is not a length of time"),
        ("wait: 2m", "60s at most"),
        ("wait: //a[", "steps.0.wait: '//a.' is not XPath"),
        ("select: {option: a}", "steps.0.select.in: Field required"),
        ("repeat: {times: 201, steps: [click: //a]}", "times: .* 200"),
        ("repeat: {times: 2, steps: []}", "nothing to repeat"),
        ("repeat: {times: 2, steps: [repeat: {times: 2, steps: [click: //a]}]}", "hold another"),
    ],
)
def test_a_wrong_step_is_explained_in_one_line(step, message):
    with pytest.raises(SettingsError, match=message) as raised:
        Steps.parse({"steps": [yaml.safe_load(step)]}, "t.yml")
    assert "\n" not in str(raised.value)
