import pytest

from tests import apache_sample, support


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_a_missing_sample_skips_a_test_but_fails_it_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(support, "SAMPLES", tmp_path)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        support.sample("zeek_dns.log")
    assert raised.type is outcome.Exception


def test_ci_takes_no_generated_log_for_the_real_one(monkeypatch, tmp_path):
    monkeypatch.setenv("CI", "true")
    for module in (support, apache_sample):
        monkeypatch.setattr(module, "SAMPLES", tmp_path)
    with pytest.raises(pytest.fail.Exception, match="LOGPOND_SAMPLES"):
        apache_sample.apache_log()
