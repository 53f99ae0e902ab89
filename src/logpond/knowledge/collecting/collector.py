"""Following a template from a URL through its next pages, and keeping what it reads."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from logpond.base.fingerprints import fingerprint
from logpond.catalog.database import HasCatalog
from logpond.knowledge.collecting.keeper import Keeper, StopError
from logpond.knowledge.collecting.paging import Pages, Reading
from logpond.knowledge.collecting.runs import load_runs
from logpond.knowledge.crawl.outcome import Result
from logpond.knowledge.landed_urls import as_logged
from logpond.knowledge.notebook import Notebook
from logpond.knowledge.recognise.page import page_title
from logpond.knowledge.recognise.templates import Extraction, Record, Template, Templates
from logpond.knowledge.visits import Visit, visit_after

# A page's URL, its records that are new, and all that the template found there.
_Found = tuple[str, list[Record], Extraction]


class Collector:
    """One run of any number of templates. A template reads a URL once in it."""

    def __init__(
        self,
        project: HasCatalog,
        templates: Templates,
        pages: Pages,
        notebook: Notebook,
        on_visit: Callable[[Visit, bool], None],
    ) -> None:
        """`on_visit` hears of each URL, and whether it was labelled."""
        self._project, self._templates, self._pages = project, templates, pages
        self._notebook, self._on_visit = notebook, on_visit
        self._keepers: dict[Path, Keeper] = {}
        self._read: set[tuple[Path, str]] = set()
        self._contents: set[tuple[Path, str]] = set()

    def keeper(self, template: Template) -> Keeper:
        if template.path not in self._keepers:
            keeper = self._keepers[template.path] = Keeper(self._project, template, self._notebook)
            self._notebook.runs[keeper.run.template] = keeper.run
        return self._keepers[template.path]

    def collect(self, template: Template, urls: Iterable[str]) -> None:
        """From its start URLs. Only the limits that it sets itself apply, within the crawler's."""
        spec, keeper = template.spec, self.keeper(template)
        is_limited = "max_next_pages" in spec.follow.model_fields_set
        last = spec.pages.last or (spec.follow.max_next_pages + 1 if is_limited else None)
        keeper.stops_at_known = spec.stop.at_known and self._was_finished(keeper)
        for url in urls:
            if self._is_full(keeper):
                break
            self._walk(keeper, url, spec.pages.first, last)
        if not any(Result(name).transient for name in keeper.run.failures):
            keeper.run.finished_with = template.fingerprint

    def _was_finished(self, keeper: Keeper) -> bool:
        """After a run that was cut short, new records may lie behind the known ones."""
        with self._project.catalog.read() as db:
            last = load_runs(db).get(keeper.run.template)
        return last is not None and last.finished_with == keeper.template.fingerprint

    def read_logged(self, template: Template, url: str) -> None:
        """A list that has start URLs gets its records from those alone, and here only labels."""
        if not (template.spec.items and template.spec.start_urls):
            self._walk(self.keeper(template), url, 1, template.spec.follow.max_next_pages + 1)
            return
        # Its own, since this is no run of the template.
        keeper = Keeper(self._project, template, self._notebook)
        for _, records, _ in self._new_records(keeper, url):
            for record in records:
                # Without its detail page, a label would be poorer than the one that a run gives.
                if template.accepts(record.fields) and not template.spec.detail_fields:
                    keeper.label_detail(record)

    def _walk(self, keeper: Keeper, start: str, first: int, last: int | None) -> None:
        try:
            with closing(self._paging(keeper, start)) as pages:
                for url, records, found in islice(pages, first - 1, last):
                    self._keep(keeper, url, records, found)
        except StopError as stop:
            keeper.run.ended = str(stop)

    def _paging(self, keeper: Keeper, start: str) -> Generator[_Found, None, None]:
        """A list ends at a page with nothing new. Many sites repeat their last page for ever."""
        url: str | None = start
        while url:
            this, url, has_records = url, None, False
            with closing(self._new_records(keeper, this)) as states:
                for page_url, records, found in states:
                    if not keeper.template.spec.items or self._is_new_page(keeper, records):
                        has_records = True
                        yield page_url, records, found
                    url = found.next_page if has_records else None

    def _is_new_page(self, keeper: Keeper, records: list[Record]) -> bool:
        content = keeper.template.path, fingerprint(list(map(keeper.content, records)))
        is_new = bool(records) and content not in self._contents
        self._contents.add(content)
        return is_new

    def _keep(self, keeper: Keeper, url: str, records: list[Record], found: Extraction) -> None:
        for record in records:
            keeper.keep(url, record, self._pages.read_detail)
            if self._is_full(keeper):
                raise StopError(f"It stopped after {keeper.run.records:,} record(s).")
        follow = keeper.template.spec.follow
        for link in () if keeper.template.spec.items else islice(found.details, follow.max_details):
            # Such a link leads to a page of its own, for whichever template matches it.
            other = self.keeper(self._templates.find(link) or keeper.template)
            for page_url, linked, _ in self._new_records(other, link):
                for record in linked:
                    with suppress(StopError):
                        other.keep(page_url, record, self._pages.read_detail)

    def _is_full(self, keeper: Keeper) -> bool:
        most = keeper.template.spec.stop.after_records
        return most is not None and keeper.run.records >= most

    def _new_records(self, keeper: Keeper, url: str) -> Generator[_Found, None, None]:
        """For each state of the page, the records that no earlier state has shown."""
        template, shown = keeper.template, Counter[str]()
        if (template.path, url) in self._read:
            return
        self._read.add((template.path, url))
        last: Reading | None = None
        try:
            with closing(self._pages.read(url, template)) as readings:
                for reading in readings:
                    if (found := reading.found) is None:
                        keeper.run.note_failure(reading.outcome)
                        last = last or reading
                        break
                    is_better = not (last and last.found and found.is_empty)
                    last = reading if is_better else last
                    self._read.add((template.path, reading.outcome.final_url))
                    yield reading.outcome.final_url, list(_unseen(keeper, found, shown)), found
        finally:
            if last and last.outcome.result is not Result.DEFERRED:
                self._note_visit(keeper, url, last)

    def _note_visit(self, keeper: Keeper, url: str, reading: Reading) -> None:
        outcome, found, settings = reading.outcome, reading.found, self._project.settings
        if found:
            keeper.run.note_page(is_empty=found.is_empty)
            if found.is_empty and outcome.detail:
                keeper.run.ended = f"A page gave nothing after a request failed: {outcome.detail}."
        visit = visit_after(outcome, 0, settings.recognise.expire_after, settings.crawl.retry_dead)
        if reading.page:
            matching = self._templates.find(outcome.final_url)
            used = matching.fingerprint if matching else None
            visit = replace(visit, template=used, title=page_title(reading.page))
        instance = keeper.instance(url, found.label, found.extra) if found and found.label else None
        self._notebook.add(visit, instance)
        if instance:
            for logged in as_logged(self._project, url):
                self._notebook.add_label(replace(instance, url=logged))
        self._on_visit(visit, instance is not None)


def _unseen(keeper: Keeper, found: Extraction, shown: Counter[str]) -> Iterator[Record]:
    """A list that grows shows its first items again. Equal items in one state are all new."""
    here: Counter[str] = Counter()
    for record in found.records:
        here[content := keeper.content(record)] += 1
        if here[content] > shown[content]:
            shown[content] += 1
            yield record
