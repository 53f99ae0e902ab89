"""Airflow's own UI in a browser, used as an operator uses it."""

from contextlib import contextmanager

from tests.services.browser import chromium, expect
from tests.services.needs import need_module


class Operator:
    def __init__(self, airflow, page):
        self.airflow, self.page = airflow, page
        self.dialog = page.get_by_role("dialog")

    def open(self, path):
        self.page.goto(f"{self.airflow.url}/{path}")

    def leave(self):
        """An open page keeps asking the API server, which takes the time of a core."""
        self.page.goto("about:blank")

    def wait(self, run):
        self.leave()
        return self.airflow.ended(run)

    def open_form(self, dag_id):
        self.open(f"dags/{dag_id}")
        self.page.get_by_role("button", name="Trigger").first.click()
        self.dialog.get_by_text("First day", exact=True).wait_for()

    def pick(self, label, day):
        """Type a date into one of the form's pickers, and leave its time alone."""
        page, date = self.page, self.page.get_by_placeholder("YYYY/MM/DD")
        field = page.get_by_role("group").filter(has=page.get_by_text(label, exact=True)).last
        field.get_by_text("Select date and time").click()
        date.fill(day.replace("-", "/"))
        page.get_by_role("heading", level=2).last.click()
        date.wait_for(state="hidden")

    def trigger(self, fields=(), interval=None):
        """Start the daily DAG from its form. Returns the run."""
        self.open_form("logpond_daily")
        for name, value in dict(fields).items():
            self.dialog.locator(f"input[name=element_{name}]").fill(value)
        if interval:
            self.dialog.get_by_text("Specify Manually").click()
            self.pick("Start", interval[0])
            self.pick("End", interval[1])
        return self.submit(self.dialog.get_by_role("button", name="Trigger").last)

    def backfill(self, first, last, at_once):
        self.open_form("logpond_daily")
        self.dialog.get_by_text("Backfill", exact=True).click()
        self.pick("From", first)
        self.pick("To", last)
        self.dialog.get_by_role("spinbutton").fill(str(at_once))
        shown = self.dialog.inner_text()
        self.submit(self.dialog.get_by_role("button", name="Run Backfill"), "/backfills")
        self.leave()
        return shown

    def open_day(self, day):
        """Logpond's days page, inside Airflow's own, with the day's panel open."""
        self.open("dags")
        self.page.get_by_role("button", name="Browse").click()
        self.page.get_by_role("menuitem", name="Logpond days").click()
        days = self.page.frame_locator("iframe")
        days.get_by_role("combobox", name="Month").select_option(day[:7])
        days.get_by_role("link", name=f"http {day}:").click()
        days.locator(f"#panel[data-day='{day}']").wait_for()
        return days

    def start(self, days, button, confirm, **fields):
        """Have the days page start a run."""
        days.get_by_role("button", name=button, exact=True).click()
        dialog = days.get_by_role("dialog")
        for name, value in fields.items():
            dialog.locator(f"[name={name}]").fill(value)
        return self.submit(dialog.get_by_role("button", name=confirm))

    def ask(self, days, button, confirm, **fields):
        """Start it, and wait until the page says that it has succeeded."""
        run = self.airflow.ended(self.start(days, button, confirm, **fields))
        assert (run["state"], run["triggering_user_name"]) == ("success", "admin"), run["note"]
        expect(days.get_by_role("status")).to_contain_text("the run succeeded")
        return run

    def submit(self, button, path="/dagRuns"):
        """Press a button that starts something. Returns what Airflow made."""

        def is_answer(reply):
            return reply.request.method == "POST" and reply.url.endswith(path)

        with self.page.expect_response(is_answer) as answer:
            button.click()
        assert answer.value.ok, answer.value.text()
        return answer.value.json()

    def clear(self, run, task_id):
        self.open(f"dags/{run['dag_id']}/runs/{run['dag_run_id']}/tasks/{task_id}")
        self.page.get_by_role("button", name="to clear").click()
        self.dialog.get_by_text("finish", exact=True).wait_for()
        self.submit(self.dialog.get_by_role("button", name="Confirm"), "/clearTaskInstances")


@contextmanager
def signed_in(airflow, **options):
    with chromium() as browser:
        need_module("playwright.sync_api").expect.set_options(timeout=300_000)
        page = browser.new_page(viewport={"width": 1700, "height": 1100}, **options)
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(airflow.url), lambda route: route.abort())
        page.goto(airflow.url)
        page.locator("input[name=username]").fill("admin")
        page.locator("input[name=password]").fill(airflow.password)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Dags").first.wait_for()
        yield Operator(airflow, page)
