import numpy as np
import pytest

from logpond.interests.lift import lift_of, response


# Newcombe (1998), Statistics in Medicine 17, 873-890, table II, method 10.
@pytest.mark.parametrize(
    ("campaign", "control", "interval"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((5, 56), (0, 29), (-0.0381, 0.1926)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
        ((10, 10), (0, 20), (0.6791, 1.0)),
    ],
)
def test_the_interval_is_the_published_one(campaign, control, interval):
    found = lift_of(response(*campaign), response(*control))
    assert found.interval == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize(("responded", "people"), [(0, 7), (3, 1000), (40, 90), (5, 5)])
def test_a_rates_interval_solves_the_score_equation(responded, people):
    rate, k = responded / people, 1.959964**2 / people
    roots = sorted(np.roots([1 + k, -2 * rate - k, rate**2]))
    assert response(responded, people).interval == pytest.approx(roots, abs=1e-6)


def test_the_interval_covers_the_true_difference_19_times_in_20():
    random = np.random.default_rng(0)
    trials = zip(random.binomial(2000, 0.03, 4000), random.binomial(400, 0.02, 4000), strict=True)
    intervals = [lift_of(response(a, 2000), response(b, 400)).interval for a, b in trials]
    assert np.mean([low <= 0.01 <= high for low, high in intervals]) == pytest.approx(
        0.95, abs=0.015
    )


@pytest.fixture
def lift(tmp_path, cli):
    def measure(responded, campaign, control, **options):
        for name, people in (("r.csv", responded), ("a.csv", campaign), ("a.control.csv", control)):
            (tmp_path / name).write_text("\n".join(["subscriber", *people]))
        files = [tmp_path / "r.csv", "--audience", tmp_path / "a.csv"]
        return cli(tmp_path, "audience", "lift", *files, **options)

    return measure


def test_a_silent_control_group_gives_no_ratio(lift):
    printed = lift(["ann"], ["ann", '"agent 1234567, retired"'], ["cy"])
    assert "+50.00%" in printed
    assert "times" not in printed
    assert "may be chance" in printed


def test_groups_that_overlap_or_are_empty_are_refused(lift):
    assert "are in both" in lift(["ann"], ["ann", "bo"], ["bo"], status=2)
    assert "lists nobody" in lift(["ann"], ["ann"], [], status=2)
