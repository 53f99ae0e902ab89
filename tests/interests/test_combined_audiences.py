import csv
import io
from collections import Counter
from datetime import UTC, datetime

import polars as pl
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import SecretStr

from logpond.api.project import Project
from logpond.base.errors import SettingsError
from logpond.config.subscriber_ids import subscriber_ids
from logpond.interests import country_codes
from logpond.interests.audience import Criteria, select_audience
from logpond.interests.window import Window
from logpond.maintenance.retention import expire
from tests.interests import town
from tests.support import deliver

NAMES = {
    "video": ("category", "video"),
    "News": ("category", "news"),
    town.QUOTED: ("category", town.QUOTED),
    "topic:news": ("topic", "news"),
    "football": ("topic", "football"),
    "topic:'动画 短片'": ("topic", "动画 短片"),
}
TREES = st.recursive(
    st.sampled_from(list(NAMES)),
    lambda inner: (
        st.tuples(st.just("not"), inner) | st.tuples(st.sampled_from(["and", "or"]), inner, inner)
    ),
    max_leaves=5,
)


def written(tree, within="or"):
    """With only the brackets that precedence needs."""
    if isinstance(tree, str):
        return tree
    word, *operands = tree
    parts = [written(each, word) for each in operands]
    text = f"not {parts[0]}" if word == "not" else f" {word} ".join(parts)
    return (
        f"({text})"
        if ["or", "and", "not"].index(word) < ["or", "and", "not"].index(within)
        else text
    )


def worked_out(tree, visits, min_visits=1):
    """Each member's score, visits, predicted visits and bytes, by set algebra."""
    everyone, wanted = {request.subscriber for request, *_ in visits}, []

    def people(tree, is_wanted):
        if isinstance(tree, str):
            kind, name = NAMES[tree]
            found = {
                n
                for n, (request, category, _) in enumerate(visits)
                if name
                == (town.TOPICS.get(request.host, "") if kind == "topic" else category).lower()
            }
            wanted.extend([found] * is_wanted)
            counts = Counter(visits[n][0].subscriber for n in found)
            return {who for who in counts if counts[who] >= min_visits or not is_wanted}
        if tree[0] == "not":
            return everyone - people(tree[1], not is_wanted)
        left, right = (people(each, is_wanted) for each in tree[1:])
        return left & right if tree[0] == "and" else left | right

    members = people(tree, True)
    counted = set().union(*wanted) if wanted else set(range(len(visits)))
    keyed = (((r.subscriber, n in counted), r) for n, (r, *_) in enumerate(visits))
    scored = town.scored(keyed, whole=1)
    guessed = Counter(visits[n][0].subscriber for n in counted if visits[n][2] == "predicted")
    figures = {who: scored.get((who, True), (0, 0, 0)) for who in members}
    return {who: (score, n, guessed[who], size) for who, (n, size, score) in figures.items()}


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def numbers(text):
    return [row["subscriber"] for row in rows(text)]


def reconfigured(project, **changes):
    file = project.root / "logpond.yml"
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | changes))
    return Project(project.root)


def rewrite_profiles(project, day, column):
    """Stands in for a day that was built from other logs, which would take seconds."""
    files = list(project.root.glob(f"warehouse/marts/subscriber_interest/dt={day}/*.parquet"))
    assert files
    for file in files:
        assert file.resolve().is_relative_to(project.root.resolve())
        changed = pl.read_parquet(file, hive_partitioning=False).with_columns(column)
        file.unlink()
        changed.write_parquet(file)


@settings(max_examples=10)
@given(
    TREES, st.integers(1, 3), st.sampled_from([0, 3]), st.sampled_from(["", "Hebei"]), st.booleans()
)
@example(("or", "video", "football"), 2, 0, "", False)
@example(("and", "News", ("not", "football")), 3, 3, "", False)
@example(("not", "video"), 2, 3, "Hebei", True)
@example(("not", ("or", ("not", "football"), "topic:news")), 2, 0, "Hebei", False)
def test_expressions_agree_with_set_algebra(built, visits, tree, least, first, region, observed):
    seen = [
        (request, category, basis)
        for request, category, basis in visits
        if request.dt >= town.DAYS[first]
        and region in ("", town.REGIONS[request.source])
        and (basis == "observed" or not observed)
    ]
    criteria = Criteria(written(tree), region, least, observed)
    members = select_audience(built, Window(town.DAYS[first], town.DAYS[-1]), criteria)
    expected = worked_out(tree, seen, least)
    assert sorted(member.subscriber for member in members) == sorted(expected)
    for member in members:
        assert member[2:] == pytest.approx(expected[member.subscriber], rel=1e-9)
    assert members == sorted(members, key=lambda m: (-m.score, -m.visits, m.subscriber))


def test_an_expression_may_be_several_arguments(built, visits, cli):
    words = ["video", "AND", "not", "football"]
    listed = rows(cli(built.root, "audience", *words, "--days", 1))
    last_day = [visit for visit in visits if visit[0].dt == town.DAYS[-1]]
    expected = worked_out(("and", "video", ("not", "football")), last_day)
    assert {row["subscriber"] for row in listed} == set(expected)
    assert {row["category"] for row in listed} == {"video and not football"}
    assert rows(cli(built.root, "audience", *words, "--days", 1, "--top", 2)) == listed[:2]


@pytest.mark.parametrize("name", ["video and news", "news (local)"])
def test_a_category_that_reads_as_an_expression_keeps_its_audience(changed, cli, name):
    project = changed()
    before = numbers(cli(project.root, "audience", town.QUOTED, "--days", 1))
    rewrite_profiles(project, town.DAYS[-1], pl.col("category").replace(town.QUOTED, name))
    assert numbers(cli(project.root, "audience", name, "--days", 1)) == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video and not nwes", "Did you mean 'news'"),
        ("video and not footbal", "Did you mean 'football'"),
        ("category:football", "has no category 'football'"),
        ("topic:video", "has no topic 'video'"),
        ("video and not Health > Clinics", "'health > clinics' is a sensitive category"),
        ("video and not topic:politics", "'politics' is a sensitive topic"),
        ("topic:diet", "has no topic 'diet'"),
        ("topic:zzz", "Choose from: football, news, 动画 短片."),
        ("video and (news", "character 11"),
    ],
)
def test_a_wrong_or_sensitive_name_is_refused(built, cli, text, message):
    assert message in cli(built.root, "audience", text, status=2)


def test_a_topic_obeys_the_opt_outs_and_sensitive_categories_of_now(changed, visits, cli):
    project = changed(sensitive="health, news")
    deliver(project, "opt_out.csv", [town.PEOPLE[0]])
    expected = worked_out("football", [visit for visit in visits if visit[1] != "news"])
    del expected[town.PEOPLE[0]]
    listed = rows(cli(project.root, "audience", "football"))
    assert {r["subscriber"]: int(r["visits"]) for r in listed} == {
        who: figures[1] for who, figures in expected.items()
    }


def test_topics_are_refused_for_days_that_retention_has_dropped(changed, cli):
    project = reconfigured(changed(), retention={"marts.http_enriched": "1d", "landed.*": "1d"})
    expire(project, datetime(2024, 3, 3, 12, tzinfo=UTC))
    said = cli(project.root, "audience", "video and not topic:football", status=2)
    assert "retention has dropped 2024-03-01" in said
    assert numbers(cli(project.root, "audience", "topic:football", "--days", 3))
    assert numbers(cli(project.root, "audience", "video and news"))


def test_topics_outlast_the_landed_rows(changed, visits, cli):
    project = reconfigured(changed(), retention={"landed.*": "1d"})
    assert expire(project, datetime(2025, 1, 1, tzinfo=UTC)).sealed
    counted = sum(int(row["visits"]) for row in rows(cli(project.root, "audience", "football")))
    expected = sum(figures[1] for figures in worked_out("football", visits).values())
    assert counted == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("text", ["video", "video and news"])
def test_old_spellings_are_one_person_with_one_country_code(changed, cli, text):
    project = changed()
    before = rows(cli(project.root, "audience", text, "--min-visits", 2))
    for day, prefix in zip(town.DAYS, ["86", "0086", "+86"], strict=False):
        rewrite_profiles(project, day, pl.col("subscriber").str.replace("^137", f"{prefix}137"))
    after = rows(cli(project.root, "audience", text, "--min-visits", 2, "--e164"))
    assert len(after) > 20
    assert after == [row | {"subscriber": f"+86{row['subscriber']}"} for row in before]


def test_a_campaign_with_country_codes_from_its_audience_to_its_lift(built, cli, tmp_path):
    file, replies = tmp_path / "a.csv", tmp_path / "replies.txt"
    cli(built.root, "audience", "video", "--with-country-code", "--control", 0.25, "-o", file)
    groups = [numbers(path.read_text()) for path in (file, tmp_path / "a.control.csv")]
    plain = numbers(cli(built.root, "audience", "video"))
    assert {*groups[0], *groups[1]} == {n if n == "owl" else f"+86{n}" for n in plain}
    campaign, control = ([n[3:] for n in group if n != "owl"] for group in groups)
    spelled = [start + n for start, n in zip(["", "86", "0086", "+86 "], campaign, strict=False)]
    replies.write_text("\n".join([*spelled, f"+86{campaign[0]}", control[0]]))
    for folder in (built.root, tmp_path):
        lift = cli(folder, "audience", "lift", replies, "--audience", file, "--json")
        found = lift["campaign"]["responded"], lift["control"]["responded"]
        assert (*found, lift["responders_in_neither"]) == (4, 1, 0)


def test_one_warning_counts_those_who_have_no_phone_number(built, cli, tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr(country_codes.log, "warning", lambda text, n: warnings.append(text % n))
    cli(built.root, "audience", "video", "--e164", "--control", 0.5, "-o", tmp_path / "a.csv")
    assert warnings == ["1 subscriber(s) are not phone numbers, and are written as logged."]


@pytest.mark.parametrize(
    ("country", "logged", "expected"),
    [
        ("CN", "+4915112345678", "+4915112345678"),
        ("CN", "004915112345678", "+4915112345678"),
        ("GB", "07700 900123", "+447700900123"),
        ("IN", "9123456789", "+919123456789"),
        ("IT", "0212345678", "+390212345678"),
        ("CN", "10.20.30.40", None),
        ("CN", "12345", None),
        ("CN", "00123", None),
    ],
)
def test_only_phone_numbers_get_a_country_code(country, logged, expected):
    assert subscriber_ids(country, "test").international(logged) == expected


def test_country_codes_need_a_country_and_plain_numbers(changed, cli, tmp_path):
    project, file = reconfigured(changed(), country=None), tmp_path / "a.csv"
    said = cli(project.root, "audience", "video", "--e164", "-o", file, status=2)
    assert "needs the setting 'country'" in said
    assert not file.exists()
    with pytest.raises(SettingsError, match="only their hashes"):
        country_codes.require_country(subscriber_ids("CN", "test", SecretStr("k" * 16)))
