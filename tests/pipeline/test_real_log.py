import json
from collections import Counter

from tests.apache_sample import HOST, RANKING, expected_ranking
from tests.sites.blog import expected_marts
from tests.support import deliver, logpond, make_project, marts, rows, sample


def test_a_real_apache_log_end_to_end(tmp_path):
    log = sample("apache_combined.log").read_bytes()
    project = make_project(
        tmp_path, sources={"web": {"format": "combined", "path": "logs", "host": HOST}}
    )
    deliver(project, "logs/access.log", log)
    assert "logs/access.log, line 8899" in logpond(tmp_path, "run").stderr

    days = json.loads(logpond(tmp_path, "status", "--json").stdout)["days"]
    assert [(d["dt"], d["state"], d["rows_published"], d["rejected"]) for d in days] == [
        ("2015-05-17", "published", 1632, 0),
        ("2015-05-18", "published", 2893, 0),
        ("2015-05-19", "published", 2896, 0),
        ("2015-05-20", "published", 2578, 1),
    ]
    assert sorted(rows(project, RANKING)) == expected_ranking("UTC")
    for query, expected in expected_marts().items():
        assert Counter(rows(project, f"select {query}")) == Counter(expected), query

    before = marts(project, leave_out=()), sorted(tmp_path.glob("warehouse/**/*"))
    logpond(tmp_path, "run")
    deliver(project, "logs/elsewhere/copy.gz", log)
    assert "duplicate of logs/access.log" in logpond(tmp_path, "run").stderr
    assert (marts(project, leave_out=()), sorted(tmp_path.glob("warehouse/**/*"))) == before
