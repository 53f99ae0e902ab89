// Each action asks in a dialog, and is then a DAG run.
const NOTE_LINES = 3;
const oneDay = ({ day }) => ({ from_date: day, to_date: day });
// From what was typed, and what the button and its panel say: the DAG, and the run's conf.
const REQUESTS = {
  rebuild: ({ dataset, ...days }) => [dags.rebuild, dataset ? { ...days, dataset } : days],
  compare: (days) => [dags.compare, days],
  accept: ({ reason }, about) => [dags.rebuild, { ...oneDay(about), accept: reason, dataset: about.dataset }],
  rollback: ({ reason }, { day, dataset }) => [dags.rollback, { day, dataset, reason }],
  withdraw: ({ reason }, { file }) => [dags.withdraw, { file, reason }],
};

function fill(form, about) {
  form.reset();
  form.querySelector(".problem").textContent = "";
  for (const node of form.querySelectorAll("[data-said]")) node.textContent = about[node.dataset.said];
  const { from_date, to_date, dataset } = form.elements;
  if (from_date) from_date.value = to_date.value = about.day ?? byId("panel").dataset.day ?? newestDay();
  const names = all(".calendar").map(({ ariaLabel }) => ariaLabel);
  dataset?.replaceChildren(new Option("All", ""), ...names.map((name) => new Option(name, name, false, name === about.dataset)));
}

function newestDay() {
  const days = all("a.day").map(({ search }) => new URLSearchParams(search).get("day"));
  return days.filter((day) => day < today).sort().at(-1) ?? "";
}

function typed(form) {
  const values = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
  if (values.reason === "") throw new Error("Give a reason.");
  if (values.from_date > values.to_date) throw new Error("The first day is after the last day.");
  return values;
}

async function report(started) {
  const what = describe(started);
  let last = null;
  const run = await follow(started, ({ state }) => {
    if (state !== last) say(`${what}: the run is ${state}. You may leave this page.`);
    last = state;
  });
  const isGood = run.state === "success";
  const lines = noteOf(run).split("\n", NOTE_LINES);
  say([`${what}: the run ${isGood ? "succeeded" : "failed"}.`, ...lines].join("\n").trim(), !isGood);
  listed.get(keyOf(run)).item.querySelector("details")?.setAttribute("open", "");
}

function ask(kind, about) {
  const dialog = byId(`ask-${kind}`), form = dialog.firstElementChild;
  const confirm = form.querySelector(".primary");
  fill(form, about);
  form.querySelector("[data-cancel]").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      const [id, conf] = REQUESTS[kind](typed(form), about);
      const run = await startRun(dagUrlOf(id), conf);
      dialog.close();
      report(run).catch(sayProblem);
    } catch (error) {
      if (dialog.open) form.querySelector(".problem").textContent = error.message;
      else sayProblem(error);
    } finally {
      confirm.disabled = false;
    }
  };
  dialog.showModal();
}

addEventListener("click", ({ target }) => {
  const { action: kind } = target.dataset;
  if (kind) ask(kind, { ...target.closest("#panel")?.dataset, ...target.dataset });
});
