// The runs that people have asked for. Those that have not ended are followed.
const MOST_RUNS = 10, LONG_ABSENCE_MS = 60000;
const RUN_STATES = {
  queued: ["waiting", "… Queued"],
  running: ["building", "▸ Running"],
  success: ["published", "✓ Succeeded"],
  failed: ["failed", "✕ Failed"],
};
// By DAG and run id: the run as last seen, and its place in the list.
const listed = new Map();
const followed = new Set();

const keyOf = (run) => `${run.dag_id}/${run.dag_run_id}`;
const dagUrlOf = (id) => `${airflow}/api/v2/dags/${encodeURIComponent(id)}`;
const clock = new Intl.DateTimeFormat("en-GB", { timeZone, dateStyle: "medium", timeStyle: "short" });
const noteOf = (run) => (run.note ?? "").replace(/^\*\*Logpond:\*\* `(.*)`$/m, "$1").replace(/^```.*$\n?/gm, "").trim();

function describe({ dag_id, conf }) {
  const { from_date, to_date, dataset, accept, day, file } = conf ?? {};
  const days = !from_date ? "the run's own days" : to_date && to_date !== from_date ? `${from_date} to ${to_date}` : from_date;
  const of = dataset ? `${dataset} for ` : "";
  if (dag_id === dags.compare) return `Compare ${days}`;
  if (dag_id === dags.rollback) return `Roll back ${of}${day}`;
  if (dag_id === dags.withdraw) return `Withdraw file ${file}`;
  return `${accept ? "Accept" : "Rebuild"} ${of}${days}`;
}

function runItem(run) {
  const [look, words] = RUN_STATES[run.state] ?? ["waiting", run.state];
  const href = `${airflow}/dags/${encodeURIComponent(run.dag_id)}/runs/${encodeURIComponent(run.dag_run_id)}`;
  const link = element("a", { href }, describe(run));
  link.dataset.airflow = "";
  const reason = run.conf?.accept ?? run.conf?.reason;
  const about = [run.triggering_user_name, clock.format(new Date(run.run_after)), reason && `“${reason}”`];
  return element("li", {},
    element("span", { className: `badge ${look}` }, words),
    element("div", {},
      link, " ", element("span", { className: "note" }, about.filter(Boolean).join(" · ")),
      noteOf(run) && element("pre", {}, noteOf(run)),
      run.dag_id === dags.compare && run.state === "success" ? foldedComparison(runUrl(dagUrlOf(run.dag_id), run)) : ""));
}

// Only an entry that has changed is made again, so that the others keep the focus and stay open.
function list(run) {
  const known = listed.get(keyOf(run));
  if (known && known.run.state === run.state && known.run.note === run.note) return;
  const item = runItem(run);
  const asked = (each) => Date.parse(each.run_after);
  const older = [...listed.values()].filter((each) => asked(each.run) < asked(run)).sort((a, b) => asked(b.run) - asked(a.run));
  if (known) known.item.replaceWith(item);
  else byId("run-list").insertBefore(item, older[0]?.item ?? null);
  listed.set(keyOf(run), { run, item });
  byId("no-runs").hidden = true;
}

async function follow(run, meanwhile = () => {}) {
  followed.add(keyOf(run));
  try {
    const ended = await followRun(dagUrlOf(run.dag_id), run, (now) => {
      list(now);
      meanwhile(now);
    });
    list(ended);
    await refresh();
    return ended;
  } finally {
    followed.delete(keyOf(run));
  }
}

async function loadRuns() {
  const query = new URLSearchParams({ run_type: "manual", order_by: "-run_after", limit: MOST_RUNS });
  const answers = await Promise.allSettled(Object.values(dags).map((id) =>
    askAirflow(`${dagUrlOf(id)}/dagRuns?${query}`, { 403: `You may not read the runs of ${id}.` })));
  const runs = answers.flatMap(({ value }) => value?.dag_runs ?? []).sort((a, b) => Date.parse(b.run_after) - Date.parse(a.run_after));
  // A DAG that is not installed has no runs, and says so when someone asks for one.
  const problems = answers.filter(({ reason }) => reason && reason.status !== 404).map(({ reason }) => reason.message);
  byId("runs-note").textContent = [...new Set(problems)].join(" ");
  byId("no-runs").hidden = listed.size > 0 || problems.length > 0;
  for (const run of runs.slice(0, MOST_RUNS)) {
    if (followed.has(keyOf(run))) continue;
    list(run);
    if (!hasEnded(run)) follow(run).catch(sayProblem);
  }
}

// A tab that someone comes back to must not show the state of hours ago.
let leftAt = Infinity;
document.addEventListener("visibilitychange", () => {
  if (document.hidden) leftAt = Date.now();
  else if (Date.now() - leftAt > LONG_ABSENCE_MS) Promise.all([refresh(), loadRuns()]).catch(sayProblem);
});

loadRuns();
