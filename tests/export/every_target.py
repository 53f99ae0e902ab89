"""What must hold on every kind of target. A subclass supplies the fixture `url`."""

import math
import threading

import polars as pl
import sqlalchemy as sa

from logpond.catalog import schema
from logpond.catalog.rules import Rule
from logpond.export import transfer
from logpond.knowledge.rule_base import save_rules
from logpond.pipeline.run import after_publishing
from logpond.warehouse.change import change_warehouse
from tests.export.published import (
    COLUMNS,
    DAY,
    MOMENT,
    NEXT_DAY,
    THIRD_DAY,
    connected,
    execute,
    phones,
    publish,
    received,
    visits_project,
)

TEXTS = [
    "新闻/首页 😀",
    "http://a.cn/?q=" + "长" * 100_000,
    "'); drop table visits; -- %s :day ?",
    'a "quoted", \\N\tb\r\n\\.\n',
    "",
    "Case ",
    None,
]


class EveryTarget:
    nul = "\0"
    infinity = math.inf

    def test_every_value_arrives_as_it_was(self, tmp_path, url):
        project = visits_project(tmp_path, url)
        full = ("013700000001", "a", -(2**31), 2**63 - 1, 0.1 + 0.2, True, MOMENT)
        odd = [{"url": "a\0b", "share": math.inf}]
        publish(project, DAY, [dict(zip(COLUMNS, full, strict=True))], odd)
        publish(project, NEXT_DAY, [{"url": text} for text in TEXTS])
        assert after_publishing(project) == []
        expected = [
            (DAY, *full),
            (DAY, None, f"a{self.nul}b", None, None, self.infinity, None, None),
            *((NEXT_DAY, None, text, *[None] * 5) for text in TEXTS),
        ]
        assert received(url, "dt", *COLUMNS) == sorted(expected, key=repr)

    def test_days_that_are_republished_rewritten_or_dropped_follow(self, tmp_path, url):
        project = visits_project(tmp_path, url)
        for dt in (DAY, NEXT_DAY, THIRD_DAY):
            publish(project, dt, phones("1", "2"))
        assert after_publishing(project) == []
        publish(project, DAY, phones("3"))
        publish(project, THIRD_DAY)
        with change_warehouse(project, [NEXT_DAY]) as change:
            change.write_without("marts.visits", NEXT_DAY, pl.col("phone") == "1", lambda _: True)
            with change.commit():
                pass
        assert after_publishing(project) == []
        assert received(url) == [(DAY, "3"), (NEXT_DAY, "2")]

    def test_a_day_that_fails_halfway_keeps_its_old_rows_and_spares_the_others(self, tmp_path, url):
        project = visits_project(tmp_path, url)
        publish(project, NEXT_DAY, phones("old"))
        after_publishing(project)
        execute(url, "create unique index one_each on visits (bytes)")
        publish(project, DAY, phones("other"))
        publish(project, NEXT_DAY, [{"bytes": 1}], [{"bytes": 1}])
        [problem] = after_publishing(project)
        assert f"visits was not sent for {NEXT_DAY}" in problem
        assert received(url) == [(DAY, "other"), (NEXT_DAY, "old")]
        execute(url, "drop table visits")
        assert after_publishing(project) == []
        assert received(url, "dt", "bytes") == [(DAY, None), (NEXT_DAY, 1), (NEXT_DAY, 1)]

    def test_a_column_added_later_is_null_on_older_days(self, tmp_path, url):
        project = visits_project(tmp_path, url, {"phone": "string"})
        publish(project, DAY, phones("1"))
        after_publishing(project)
        publish(project, NEXT_DAY, phones("2"))
        project = visits_project(tmp_path, url, {"group": "string", "phone": "string"})
        publish(project, THIRD_DAY, [{"group": "组😀", "phone": "3"}])
        assert after_publishing(project) == []
        assert received(url, "phone", "group") == [("1", None), ("2", None), ("3", "组😀")]

    def test_a_table_made_by_hand_keeps_its_types_and_its_other_days(self, tmp_path, url):
        execute(
            url,
            "create table visits (note text, phone varchar(20), dt date)",
            "insert into visits values ('mine', '0', '2019-01-01'), ('', '0', '2024-03-01')",
        )
        project = visits_project(tmp_path, url)
        publish(project, DAY, phones("1"))
        assert after_publishing(project) == []
        assert received(url, "phone", "note") == [("0", "mine"), ("1", None)]

    def test_the_rule_base_is_replaced_whole(self, tmp_path, url):
        project = visits_project(tmp_path, url, rules=True, prefix="lp_")
        for rules in ([Rule("a.cn", "新闻"), Rule("b.cn", "x")], [Rule("a.cn", "体育", "A")], []):
            save_rules(project.catalog, rules, replace=True)
            assert after_publishing(project) == []
            assert received(url, *Rule._fields, table="lp_rule_base") == rules
        with connected(url) as db:
            assert [i["column_names"] for i in sa.inspect(db).get_indexes("lp_visits")] == [["dt"]]

    def test_a_stalled_sender_cannot_leave_its_older_day_on_top(self, tmp_path, url, monkeypatch):
        project = visits_project(tmp_path, url)
        publish(project, DAY, phones("old"))
        read, problems = transfer.partition_batches, []
        successor = threading.Thread(target=lambda: problems.extend(after_publishing(project)))

        def stall_until_taken_over(*arguments):
            monkeypatch.undo()
            publish(project, DAY, phones("new"))
            with project.catalog.write() as db:
                db.execute(schema.leases.update().values(expires_at=0))
            successor.start()
            # With no lock in the target, this is time enough for the successor to finish first.
            successor.join(0.5)
            return read(*arguments)

        monkeypatch.setattr(transfer, "partition_batches", stall_until_taken_over)
        assert "took over" in after_publishing(project)[0]
        successor.join()
        assert problems == []
        assert received(url) == [(DAY, "new")]
