// Moving between days and months, and out to Airflow's own pages.
const { airflow, dags, timeZone, today } = JSON.parse(byId("data").textContent);
const REGIONS = ["overview", "calendars", "panel"];
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };
const isFramed = window.frameElement !== null;
let shownRequest = 0;

// The server has escaped all logged text, and what a parser makes runs no script.
const parsed = async (url) => new DOMParser().parseFromString(await (await request(url)).text(), "text/html");

async function show(search) {
  const mine = ++shownRequest;
  const page = await parsed(`days${search}`);
  if (mine !== shownRequest) return;
  const [focused, unfolded] = [document.activeElement.id, all("details[id][open]").map(({ id }) => id)];
  // Until they are read again, the day's rejects keep their room, so that the page does not jump.
  if (search === location.search && byId("rejects")) page.getElementById("rejects")?.replaceChildren(...byId("rejects").childNodes);
  for (const id of REGIONS) byId(id).replaceWith(page.getElementById(id));
  for (const id of unfolded) byId(id)?.setAttribute("open", "");
  if (focused) (byId(focused) ?? byId("month"))?.focus({ preventScroll: true });
  remember(search);
  prepare();
}

const refresh = () => show(location.search);

// Airflow's address holds the frame's, but is brought up to date only when the frame loads.
function remember(search) {
  history.replaceState(null, "", `days${search}`);
  window.frameElement?.dispatchEvent(new Event("load"));
}

function prepare() {
  for (const calendar of all(".calendar")) {
    const days = [...calendar.querySelectorAll("a")];
    const entry = calendar.querySelector("[aria-current]") ?? days.at(-1);
    for (const day of days) day.tabIndex = day === entry ? 0 : -1;
  }
  const place = byId("rejects");
  if (place) {
    parsed(`days/rejects?${new URLSearchParams({ ...byId("panel").dataset })}`).then(
      (page) => place.replaceChildren(...page.body.childNodes),
      (error) => place.replaceChildren(element("p", { className: "problem" }, `The rejects cannot be read just now. ${error.message}`)),
    );
  }
}

function revealPanel(takeFocus) {
  const { top } = byId("panel").getBoundingClientRect();
  if (top < 0 || top > innerHeight - 200) byId("panel").scrollIntoView();
  if (takeFocus) byId("panel").focus({ preventScroll: true });
}

// The frame may neither navigate the window nor open another, so Airflow's router is told instead.
function openInAirflow(href) {
  parent.history.pushState(null, "", href);
  parent.dispatchEvent(new PopStateEvent("popstate"));
}

const sayProblem = (error) => say(error.message, true);

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-show], a[data-airflow]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const { show: kind } = link.dataset;
  if (!kind && !isFramed) return;
  event.preventDefault();
  if (!kind) return openInAirflow(link.href);
  say("");
  show(link.search).then(() => kind !== "month" && revealPanel(kind === "panel"), sayProblem);
});

addEventListener("change", ({ target }) => target.id === "month" && show(`?month=${target.value}`).catch(sayProblem));

addEventListener("keydown", (event) => {
  const step = ARROWS[event.key];
  if (!step || event.altKey || !event.target.matches("a.day")) return;
  event.preventDefault();
  const cells = [...event.target.parentNode.querySelectorAll(".day")];
  let at = cells.indexOf(event.target) + step;
  while (cells[at] && !cells[at].href) at += Math.sign(step);
  if (!cells[at]) return;
  [event.target.tabIndex, cells[at].tabIndex] = [-1, 0];
  cells[at].focus();
});

prepare();
if (byId("panel").dataset.day) revealPanel(false);
