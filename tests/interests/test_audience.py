import csv
import io
from collections import Counter

import pytest

from logpond.interests.audience import Member, hold_out, write_members
from tests.interests import town
from tests.support import deliver


def expected_profiles(visits, keep=lambda request, category, basis: True):
    return town.scored((((r.subscriber, c), r) for r, c, b in visits if keep(r, c, b)), whole=1)


def numbers(text):
    return [row["subscriber"] for row in csv.DictReader(io.StringIO(text))]


def strongest_first(profiles, category, min_visits=1):
    found = [(-s, -n, who) for (who, c), (n, _, s) in profiles.items() if c == category]
    return [who for _, n, who in sorted(found) if -n >= min_visits]


def assert_profiles(printed, expected):
    assert len(printed) == len(expected)
    for row in printed:
        figures = row["visits"], row["total_bytes"], row["score"]
        assert figures == pytest.approx(expected[row["subscriber"], row["category"]], rel=1e-9)


@pytest.mark.parametrize(
    ("options", "days"),
    [
        (["--days", 90], town.DAYS),
        (["--days", 1], town.DAYS[3:]),
        (["--days", 2, "--to", "2024-03-03"], town.DAYS[1:3]),
    ],
)
def test_profiles_blend_visits_and_bytes_over_the_window(built, visits, cli, options, days):
    printed = cli(built.root, "profile", *options, "--format", "json")
    assert_profiles(printed, expected_profiles(visits, lambda r, *_: r.dt in days))


def test_one_profile_is_found_however_its_number_is_spelled(built, visits, cli):
    printed = cli(built.root, "profile", "+86 137 0000 0001", "--format", "json")
    own = expected_profiles(visits, lambda r, *_: r.subscriber == "13700000001")
    assert_profiles(printed, own)


@pytest.mark.parametrize("category", ["video", town.QUOTED])
def test_an_audience_is_listed_strongest_first(built, visits, cli, category):
    listed = numbers(cli(built.root, "audience", category.upper(), "--days", 4))
    assert listed == strongest_first(expected_profiles(visits), category)


def test_region_visits_and_top_narrow_an_audience(built, visits, cli):
    northern = expected_profiles(visits, lambda r, _, b: r.source == "north" and b == "observed")
    expected = strongest_first(northern, "news", min_visits=3)
    assert 5 < len(expected) < len(strongest_first(northern, "news"))
    options = ["audience", "news", "--region", "hebei", "--min-visits", 3, "--observed-only"]
    assert numbers(cli(built.root, *options)) == expected
    assert numbers(cli(built.root, *options, "--top", 5)) == expected[:5]


def test_a_new_opt_out_applies_to_days_that_are_already_built(changed, cli):
    project = changed()
    first, *others = numbers(cli(project.root, "audience", "news", "--top", 4))
    deliver(project, "opt_out.csv", ["Phone;Asked on", f"0086 {first};5 March"])
    assert numbers(cli(project.root, "audience", "news", "--top", 3)) == others
    assert first not in cli(project.root, "profile", "--format", "csv")
    assert cli(project.root, "profile", first, "--format", "json") == []


def test_nobody_is_listed_while_the_opt_outs_cannot_be_read(changed, cli):
    project = changed()
    (project.root / "opt_out.csv").unlink()
    for command in (["audience", "news"], ["profile"], ["train", "tree"]):
        assert "nobody is profiled or listed" in cli(project.root, *command, status=2)


def test_a_newly_sensitive_category_leaves_no_trace_in_the_scores(changed, visits, cli):
    project = changed(sensitive="Health, NEWS")
    printed = cli(project.root, "profile", "--format", "json")
    assert_profiles(printed, expected_profiles(visits, lambda _, category, b: category != "news"))
    assert "is a sensitive category" in cli(project.root, "audience", "News", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["health"], "is a sensitive category"),
        (["vidoe"], "Did you mean 'video'"),
        (["video", "--region", "hubei"], "Did you mean 'hebei'"),
        (["x' or '1' = '1"], "has no category"),
        (["video", "--days", 91], "1 to 90 days"),
        (["video", "--control", 10, "-o", "a.csv"], "For 10%, write 0.1"),
        (["video", "--control", 0.1], "needs -o FILE"),
    ],
)
def test_a_wrong_request_is_refused(built, cli, arguments, message):
    assert message in cli(built.root, "audience", *arguments, status=2)


def test_a_campaign_from_its_audience_to_its_lift(built, cli, tmp_path):
    everyone = numbers(cli(built.root, "audience", "video", "--min-visits", 2, "--top", 20))
    file = tmp_path / "video.csv"
    draw = ["audience", "video", "--min-visits", 2, "--top", 20, "--control", 0.25, "-o", file]
    cli(built.root, *draw)
    campaign = numbers(file.read_text())
    control = numbers((tmp_path / "video.control.csv").read_text())
    assert len(control) == 5
    assert campaign == [number for number in everyone if number not in control]
    assert "cannot be drawn again" in cli(built.root, *draw, status=2)

    responded = [*campaign[:9], campaign[0], control[0], "13999999999"]
    (tmp_path / "replies.txt").write_text("\n".join(f"+86 {number}" for number in responded))
    lift = cli(
        built.root, "audience", "lift", tmp_path / "replies.txt", "--audience", file, "--json"
    )
    assert (lift["campaign"]["rate"], lift["control"]["rate"]) == (0.6, 0.2)
    assert (lift["ratio"], lift["responders_in_neither"]) == (pytest.approx(3), 1)


def member(subscriber):
    return Member(subscriber, "video", 0.5, 1, 0, 1)


def test_everyone_is_as_likely_to_be_held_out_and_a_seed_repeats_the_draw():
    members = [member(str(n)) for n in range(10)]
    drawn = Counter(each for seed in range(2000) for each in hold_out(members, 0.3, seed)[1])
    assert [drawn[each] for each in members] == pytest.approx([600] * 10, abs=80)
    assert set(hold_out(members, 0.3, 1)[1]) == set(hold_out(members[::-1], 0.3, 1)[1])


def test_numbers_stay_dialable_and_formulas_stay_text():
    out = io.StringIO()
    write_members(out, map(member, ["+4915112345678", "=1+1", "+cmd"]))
    assert numbers(out.getvalue()) == ["+4915112345678", "'=1+1", "'+cmd"]
