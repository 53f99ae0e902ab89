// The pages that are open, clicks on them, and the table of what the template reads there.
let pages = [];
let shown = 0;
// What the next click on the page is for. With none, it makes a field.
let aim = null;
let currentField = null;
let result = null;
let previews = 0;
let timer = null;

const sent = ({ url, html, link }) => ({ url, html, link });
const tell = (message) => byId("frame").contentWindow.postMessage(message, "*");

function aimAt(wanted) {
  aim = wanted;
  currentField = wanted?.field ?? currentField;
  showForm();
  showMarks();
}

const purposeNow = () => aim?.purpose ?? (isList() && !input("items").value && !pages[shown]?.link ? "items" : "field");

function showHint() {
  const hints = {
    items: "Click one item of the list. Shift-click another if some are missed.",
    detail: "Click the link that opens an item's own page.",
    next_page: "Click the link to the next page.",
    step: "Click the button that loads more.",
    field: aim ? `Click another example of ${aim.field?.name}.`
      : "Click what you want to read, to make a field. Shift-click a second example to widen it.",
  };
  byId("hint").textContent = pages.length ? hints[purposeNow()] : "Open a page above to try the template on it.";
}

async function openPage(asked, link = null) {
  say(`Opening ${asked.url ?? "the file"}…`);
  const page = await ask("open", { render: byId("render").checked, steps: link ? "" : byId("steps").value, ...asked });
  say("");
  return { ...page, link };
}

function addPage(page) {
  const same = pages.findIndex(({ url, link }) => page.has_url && url === page.url && link === page.link);
  if (same >= 0) pages[same] = page;
  else pages = [...pages.slice(0, 1), ...pages.slice(1).slice(2 - mostPages), page];
  showPage(pages.indexOf(page));
}

const openDetail = async (link) => addPage(await openPage({ url: link }, link));
const tabName = (index) => `${pages[index].link ? "Detail" : "Page"} ${pages.slice(0, index + 1).filter(({ link }) => !link === !pages[index].link).length}`;

function showPage(index) {
  shown = index;
  byId("tabs").replaceChildren(...pages.map(({ url }, n) =>
    Object.assign(button(tabName(n), () => showPage(n)), { role: "tab", ariaSelected: n === shown, title: url })));
  showView();
  changed();
}

const showView = () => tell({ view: pages[shown]?.view ?? { nodes: [], styles: [] }, isStyled: byId("styled").checked });

function showMarks() {
  const { items = [], ...others } = result?.marks ?? {};
  const current = currentField && others[keyOf(currentField)];
  tell({ marks: [["items", items], ["field", Object.values(others).flat()], ["current", current ?? []]] });
}

let lastPick = null;
async function picked(number, widens) {
  const isDetail = Boolean(pages[shown].link);
  const target = aim ?? (widens && lastPick ? lastPick : { purpose: purposeNow() });
  const { purpose, field } = target;
  if (field && field.isDetail !== isDetail) throw new Error(`Click that on ${isDetail ? "the list" : "a detail page"}.`);
  const key = { items: "items", detail: "follow.detail", next_page: "follow.next_page" }[purpose];
  const { xpath, name, kind } = await ask("pick", {
    page: sent(pages[shown]), number, purpose,
    items: isList() && !isDetail ? input("items").value : null,
    widen: field?.xpath.at(-1) ?? (widens && key ? input(key).value : null),
    taken: model.fields.map((each) => each.name),
  });
  aim = null;
  say("");
  if (key) input(key).value = xpath;
  else if (purpose === "step") addStep(`click: ${JSON.stringify(xpath)}`);
  else if (field) field.xpath[field.xpath.length - 1] = xpath;
  else addField(name, { xpath, as: kind }, isDetail);
  lastPick = purpose === "field" ? { purpose, field: field ?? currentField } : key && { purpose };
  if (key || field) changed();
}

function addStep(step) {
  byId("steps").value = `${byId("steps").value.trimEnd()}\n- repeat:\n    times: 20\n    steps:\n      - ${step}\n`.trimStart();
  byId("render").checked = true;
  changed();
}

function changed() {
  showForm();
  refreshSoon();
}

function refreshSoon() {
  byId("result").ariaBusy = true;
  clearTimeout(timer);
  const number = ++previews;
  timer = setTimeout(action(async () => {
    const answer = await ask("preview", { draft: currentDraft(), pages: pages.map(sent), shown });
    if (number !== previews) return;
    result = answer;
    showProblems({ ...result.problems, ...namesTwice() });
    showTable();
    showMarks();
    byId("result").ariaBusy = false;
  }), 150);
}

const listResults = () => (result?.pages ?? []).map((found, index) => ({ ...found, index })).filter(({ rows }) => rows);
const nextPage = () => listResults().at(-1)?.next_page;
const firstDetail = () => listResults().flatMap(({ rows }) => rows)
  .find(({ detail }) => detail && !pages.some(({ link }) => link === detail))?.detail;

function showTable() {
  const cell = (text) => element("td", { title: text }, element("bdi", {}, text));
  const opener = ({ detail }) => (detail && mayFetch ? button("Open", () => openDetail(detail), "Open its detail page") : "");
  const rows = listResults().flatMap(({ rows, index }) => rows.map((row) =>
    element("tr", { className: row.kept ? "" : "dropped" },
      cell(tabName(index)), ...result.columns.map((name) => cell(row.cells[name] ?? "")), element("td", {}, opener(row)))));
  byId("rows").tHead.replaceChildren(element("tr", {}, ...["", ...result.columns, ""].map((name) => element("th", {}, name))));
  byId("rows").tBodies[0].replaceChildren(...rows);
  byId("summary").textContent = listResults().map(({ count, index }) => `${tabName(index)}: ${counted(count, "record")}`).join(" · ");
  byId("open-next").hidden = !(mayFetch && nextPage());
  byId("open-detail").hidden = !(mayFetch && isList() && firstDetail());
}

// Clicks are taken in turn, so that a quick second one sees the field that the first has made.
let clicks = Promise.resolve();
addEventListener("message", ({ source, data }) => {
  if (!mayEdit || source !== byId("frame").contentWindow) return;
  if (data.isReady) showView();
  if (Number.isInteger(data.clicked)) clicks = clicks.then(action(() => picked(data.clicked, data.widens === true)));
});
