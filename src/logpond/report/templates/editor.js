// The list of templates, and what each button does.
// A list's paths mean nothing on a single page, so each kind of page keeps its own.
let otherMode = null;

const isWorking = () => mayEdit && !byId("work").hidden;
const snapshot = () => JSON.stringify([byId("name").value, currentDraft()]);
const hasUnsaved = () => isWorking() && snapshot() !== model.saved;

async function showHome() {
  const statuses = await ask("list");
  const number = (count) => element("td", { className: "n" }, count?.toLocaleString("en") ?? "");
  const rows = statuses.map(({ template, schedule, has_start_urls, last_run, pages, records, all_records, warning }) =>
    element("tr", {},
      element("td", {}, element("b", {}, template), schedule ? element("span", { className: "note" }, ` ${schedule}`) : "",
        element("p", { className: "warning" }, warning)),
      element("td", {}, last_run ?? "never"), number(pages), number(records), number(all_records),
      element("td", {}, ...(mayEdit ? [
        button("Edit", () => edit(template)),
        has_start_urls && mayFetch ? button("Collect", () => collect(template, false)) : "",
        all_records ? button("Download", () => download(template)) : "",
        all_records ? button("Discard records", (event) => discard(event, template, all_records)) : "",
      ] : []))));
  const none = element("tr", {}, element("td", { colSpan: 6 }, `There is no template yet.${mayEdit ? " Open a page to make one." : ""}`));
  byId("templates").tBodies[0].replaceChildren(...(rows.length ? rows : [none]));
}

function switchTo(isWork) {
  byId("home").hidden = isWork;
  byId("work").hidden = byId("back").hidden = !isWork;
  byId("back").textContent = "All templates";
  if (!isWork) for (const node of all("[data-key]")) writeInput(node, undefined);
}

function start(draft, name, version) {
  Object.assign(model, { name, version });
  [pages, aim, currentField, lastPick, result, otherMode] = [[], null, null, null, null, null];
  loadDraft(draft);
  byId("name").value = name;
  model.saved = version ? snapshot() : "";
  switchTo(true);
  showPage(0);
}

async function openInEditor(asked) {
  const page = await openPage(asked);
  if (!isWorking()) start({ ...page.proposal, render: byId("render").checked }, page.name, null);
  byId("queue").replaceChildren();
  const [first, added] = [pages[0] ?? page, page].map(({ url }) => URL.parse(url)?.hostname);
  if (first !== added) say("This page is on another host. To make a template of its own for it, go back to All templates.");
  addPage(page);
}

async function edit(template) {
  const { draft, version } = await ask("load", { text: template });
  start(draft, template, version);
  const first = asList(draft.start_urls).find((url) => typeof url === "string");
  if (first && mayFetch) addPage(await openPage({ url: first.replace(/\{(\d+)\.\.[\d.]+\}/, "$1") }));
}

async function save() {
  const name = byId("name").value.trim();
  const asked = { name, draft: currentDraft(), version: name === model.name ? model.version : null };
  const state = snapshot();
  const { version, problems } = Object.keys(namesTwice()).length ? { problems: namesTwice() } : await ask("save", asked);
  // A table that is still on its way knows nothing of the file, and would take these off the form.
  if (!version) previews += 1;
  showProblems(problems);
  if (!version) throw new Error(`Not saved: ${Object.values(problems)[0]}`);
  Object.assign(model, { name, version, saved: state });
  say(`Saved ${name}.`);
  return name;
}

async function collect(template, relabel) {
  say(`Collecting with ${template}…`);
  const { ok, said } = await (dagUrl ? collectInAirflow(template, relabel) : ask("collect", { template, relabel }));
  await showHome();
  say([ok ? "Done." : "It did not all succeed.", ...said].join("\n"), !ok);
}

async function collectInAirflow(template, relabel) {
  const run = await followRun(dagUrl, await startRun(dagUrl, { template, relabel }), ({ dag_id, state }) =>
    say(`Airflow is collecting with ${template}: its run of ${dag_id} is ${state}. You may leave this page.`));
  return { ok: run.state === "success", said: [`The run ${run.dag_run_id} of ${run.dag_id} has the details.`] };
}

async function download(template) {
  const href = URL.createObjectURL(await (await request("templates/table", { text: template })).blob());
  element("a", { href, download: `${template}.csv` }).click();
}

// Airflow's frame allows no dialog, so the button itself asks again.
async function discard({ target, detail }, template, count) {
  const question = `Yes, discard ${counted(count, "record")}`;
  if (target.textContent !== question || detail > 1) return (target.textContent = question);
  await ask("discard", { text: template });
  await showHome();
  say(`Discarded the records of ${template}, and the labels that its items gave.`);
}

async function chosenFile({ target }) {
  const [file] = target.files;
  try {
    if (file.size > largestFile) throw new Error(`${file.name} is over ${largestFile / 1024 ** 2} MB.`);
    return new Uint8Array(await file.arrayBuffer());
  } finally {
    target.value = "";
  }
}

function switchMode() {
  const keys = ["items", "follow.detail"];
  const now = { fields: model.fields, conditions: model.conditions, paths: keys.map((key) => input(key).value) };
  const { paths, ...others } = otherMode ?? { fields: [], conditions: [], paths: ["", ""] };
  Object.assign(model, others);
  keys.forEach((key, index) => (input(key).value = paths[index]));
  [otherMode, aim, lastPick] = [now, null, null];
  changed();
}

const clicksOn = {
  "from-queue": async () => {
    const urls = await ask("queue");
    byId("queue").replaceChildren(...urls.map((url) => element("li", {}, button(url, () => openInEditor({ url })))));
    say(urls.length ? "These pages have the most traffic and no label." : "No page is waiting for a label.");
  },
  back: async () => {
    if (hasUnsaved() && byId("back").textContent === "All templates") {
      byId("back").textContent = "Discard the changes";
      throw new Error("The template has changes that are not saved.");
    }
    switchTo(false);
    say("");
    await showHome();
  },
  "open-next": () => openInEditor({ url: nextPage() }),
  "open-detail": () => openDetail(firstDetail()),
  reopen: () => openInEditor({ url: pages[0]?.url ?? byId("url").value, render: true }),
  "add-field": () => {
    const isFree = (name) => !model.fields.some((field) => field.name === name);
    const name = [...Array(model.fields.length + 1).keys()].map((n) => `field_${n + 1}`).find(isFree);
    addField(name, { as: "url" }, Boolean(pages[shown]?.link));
  },
  "add-filter": () => addCondition(false),
  "add-stop": () => addCondition(true),
  "add-scroll": () => addStep("scroll: bottom"),
  save,
  collect: async () => {
    const [name, relabel] = [await save(), byId("relabel").checked];
    if (!currentDraft().start_urls) throw new Error("Saved, but there is no start URL to collect from.");
    switchTo(false);
    await showHome();
    await collect(name, relabel);
  },
};

if (mayEdit) {
  for (const [id, work] of Object.entries(clicksOn)) byId(id).onclick = action(work);
  for (const node of all("[data-pick]")) {
    node.onclick = () => aimAt(aim?.purpose === node.dataset.pick ? null : { purpose: node.dataset.pick });
  }
  byId("open-url").onsubmit = action(() => byId("url").value.trim() && openInEditor({ url: byId("url").value }));
  byId("file").onchange = action(async (event) => {
    const file = btoa(Array.from(await chosenFile(event), (byte) => String.fromCharCode(byte)).join(""));
    await openInEditor({ file });
  });
  byId("url-file").onchange = action(async (event) => {
    const urls = await ask("urls", { text: new TextDecoder().decode(await chosenFile(event)) });
    if (!urls.length) throw new Error("That file holds no URL. Give one a line, in UTF-8.");
    byId("start-urls").value = [byId("start-urls").value.trim(), ...urls].join("\n").trim();
    refreshSoon();
  });
  byId("is-list").onchange = byId("is-single").onchange = switchMode;
  byId("styled").onchange = () => showPage(shown);
  byId("panel").addEventListener("input", ({ target }) => target.id !== "name" && refreshSoon());
  byId("render").addEventListener("input", () => isWorking() && refreshSoon());
  addEventListener("keydown", ({ key }) => key === "Escape" && isWorking() && aimAt(null));
  addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
}
action(showHome)();
