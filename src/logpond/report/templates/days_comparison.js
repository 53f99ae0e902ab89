// What a run of the comparing DAG found.
const figure = (value) => value?.toLocaleString("en", { maximumFractionDigits: 2 }) ?? "none";

function otherChanges({ is_new, days, sums, changed_columns, added_columns, removed_columns, retyped_columns }) {
  const moved = Object.entries(sums).filter(([, { before, after }]) => figure(before) !== figure(after));
  return [
    ...(is_new ? ["A new mart"] : []),
    ...added_columns.map((name) => `New column ${name}`),
    ...removed_columns.map((name) => `Column ${name} is gone`),
    ...Object.entries(retyped_columns).map(([name, { before, after }]) => `${name}: ${before} → ${after}`),
    ...Object.entries(changed_columns).map(([name, rows]) => `${name} differs in ${counted(rows, "row")}`),
    ...moved.map(([name, { before, after }]) => `Sum of ${name}: ${figure(before)} → ${figure(after)}`),
    ...(days.length ? [days.length > 3 ? `On ${days.length} days` : `On ${days.join(", ")}`] : []),
  ];
}

function differences(marts) {
  const numbers = ["Rows now", "Rows after", "Added", "Removed", "Changed"];
  const head = element("tr", {}, element("th", {}, "Mart"), ...numbers.map((name) => element("th", { className: "n" }, name)), element("th", {}, "What differs"));
  const rows = marts.map((mart) =>
    element("tr", {},
      element("td", {}, mart.mart),
      ...[mart.rows.before, mart.rows.after, mart.added, mart.removed, mart.changed].map((count) => element("td", { className: "n" }, figure(count))),
      element("td", { className: "note what" }, ...otherChanges(mart).map((text) => element("div", {}, text)))));
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", { ariaLabel: "Marts that would differ" }, head, ...rows));
}

function comparison({ marts, checks, notes, problems }) {
  const line = (className) => (text) => element("p", { className }, text);
  const differing = marts.filter((mart) => mart.differs);
  const verdict = marts.length ? `${differing.length || "None"} of ${counted(marts.length, "mart")} would differ.` : "No mart was compared.";
  return [
    element("p", {}, element("b", {}, verdict)),
    ...(differing.length ? [differences(differing)] : []),
    ...problems.map(line("problem")),
    ...checks.map(({ dt, dataset, name, outcome, observed }) =>
      line(outcome === "failed" ? "problem" : "note")(`${name} would ${outcome === "failed" ? "fail" : "warn"} for ${dataset} on ${dt}: ${observed}`)),
    ...notes.map(line("note")),
  ];
}

// It is read when it is opened, since most are never looked at again.
function foldedComparison(url) {
  const body = element("div", {}, "Reading the comparison…");
  const folded = element("details", {}, element("summary", {}, "Comparison"), body);
  const refusals = { 403: "You may not read this DAG's XComs, which hold the comparison.", 404: "This run left no comparison." };
  folded.ontoggle = async () => {
    if (!folded.open) return;
    try {
      const { value } = await askAirflow(`${url}/taskInstances/compare/xcomEntries/return_value`, refusals);
      body.replaceChildren(...comparison(typeof value === "string" ? JSON.parse(value) : value));
    } catch (error) {
      body.replaceChildren(element("p", { className: "problem" }, error.message));
    }
    folded.scrollIntoView({ block: "nearest" });
  };
  return folded;
}
