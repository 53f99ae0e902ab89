// The template that is being edited: from its YAML's shape into the form, and back.
const OF_THE_PAGE = ["url", "title", "time"];
const TESTS = {
  contains: "contains", not_contains: "does not contain", equals: "is", not_equals: "is not",
  below: "is below or before", above: "is above or after", empty: "is empty", filled: "is not empty",
};

// `loaded` keeps the keys that the form does not show. A condition holds its field, not its name.
const model = { loaded: {}, name: "", version: null, fields: [], conditions: [], saved: "" };

const isList = () => byId("is-list").checked;
const input = (key) => document.querySelector(`[data-key="${key}"]`);

function readInput(node) {
  if (node.type === "checkbox") return node.checked || undefined;
  if (node.type === "number") return node.value === "" ? undefined : Number(node.value);
  if (!("lines" in node.dataset)) return node.value.trim() ? node.value.trim() : undefined;
  const lines = node.value.split("\n").map((line) => line.trim()).filter(Boolean);
  const values = lines.map((line) => (line.startsWith("file: ") ? { file: line.slice(6) } : line));
  return values.length ? values : undefined;
}

function writeInput(node, value) {
  if (node.type === "checkbox") node.checked = Boolean(value);
  else if (!("lines" in node.dataset)) node.value = value ?? "";
  else node.value = asList(value).map((each) => (each.file ? `file: ${each.file}` : each)).join("\n");
}

function put(draft, key, value) {
  const [top, inner] = key.split(".");
  const isEmpty = value === undefined || (typeof value === "object" && !Object.keys(value).length);
  if (inner) {
    const block = typeof draft[top] === "object" ? { ...draft[top] } : {};
    put(block, inner, value);
    put(draft, top, block);
  } else if (isEmpty) delete draft[top];
  else draft[top] = value;
}

function fieldFrom(name, given, isDetail = false) {
  const long = typeof given === "object" && given ? given : { xpath: given };
  return { ...long, name, isDetail, xpath: asList(long.xpath), as: long.as ?? "text" };
}

function fieldAsYaml(field) {
  const long = {};
  if (!OF_THE_PAGE.includes(field.as)) put(long, "xpath", field.xpath.length === 1 ? field.xpath[0] : field.xpath);
  if (field.as !== "text") long.as = field.as;
  if (field.as === "attribute") put(long, "attribute", field.attribute || undefined);
  for (const key of ["trim_start", "trim_end", "join"]) put(long, key, field[key] || undefined);
  return Object.keys(long).length === 1 && typeof long.xpath === "string" ? long.xpath : long;
}

function conditionFrom(given, stops) {
  const test = Object.keys(TESTS).find((name) => name in given) ?? "contains";
  const field = model.fields.find(({ name }) => name === given.field);
  if (test === "empty") return { field, stops, test: given.empty ? "empty" : "filled", value: "" };
  return { field, stops, test, value: given[test] ?? "" };
}

function conditionAsYaml({ field, test, value }) {
  const isAboutEmpty = test === "empty" || test === "filled";
  return { field: field?.name ?? "", ...(isAboutEmpty ? { empty: test === "empty" } : { [test]: value }) };
}

function loadDraft(draft) {
  model.loaded = draft;
  model.fields = [
    ...Object.entries(draft.fields ?? {}).map(([name, given]) => fieldFrom(name, given)),
    ...Object.entries(draft.detail_fields ?? {}).map(([name, given]) => fieldFrom(name, given, true)),
  ];
  for (const field of model.fields) {
    field.isRequired = asList(draft.required).includes(field.name);
    field.isKey = asList(draft.key).includes(field.name);
  }
  model.conditions = [
    ...asList(draft.filters).map((each) => conditionFrom(each, false)),
    ...asList(draft.stop?.when).map((each) => conditionFrom(each, true)),
  ];
  for (const node of all("[data-key]")) {
    const [top, inner] = node.dataset.key.split(".");
    writeInput(node, inner ? draft[top]?.[inner] : draft[top]);
  }
  byId(draft.items ? "is-list" : "is-single").checked = true;
}

function currentDraft() {
  const draft = { ...model.loaded };
  for (const node of all("[data-key]")) put(draft, node.dataset.key, readInput(node));
  for (const [key, isDetail] of [["fields", false], ["detail_fields", true]]) {
    const fields = model.fields.filter((field) => field.isDetail === isDetail);
    put(draft, key, Object.fromEntries(fields.map((field) => [field.name, fieldAsYaml(field)])));
  }
  const named = (test) => model.fields.filter(test).map(({ name }) => name);
  put(draft, "required", named((field) => field.isRequired));
  put(draft, "key", named((field) => field.isKey));
  put(draft, "filters", model.conditions.filter(({ stops }) => !stops).map(conditionAsYaml));
  put(draft, "stop.when", model.conditions.filter(({ stops }) => stops).map(conditionAsYaml)[0]);
  return draft;
}

const keyOf = (field) => `${field.isDetail ? "detail_fields" : "fields"}.${field.name}`;

// Two fields of one name would become one on the way to the server.
function namesTwice() {
  const twice = model.fields.filter((field, index) => model.fields.findIndex(({ name }) => name === field.name) < index);
  return Object.fromEntries(twice.map((field) => [keyOf(field), "Another field has this name."]));
}

function showProblems(problems) {
  const places = all("[data-problem]");
  const known = new Set(places.map((place) => place.dataset.problem));
  const elsewhere = Object.entries(problems).filter(([key]) => !known.has(key)).map((each) => each.join(": "));
  for (const place of places) {
    const key = place.dataset.problem;
    place.textContent = [problems[key], ...(key ? [] : elsewhere)].filter(Boolean).join(" ");
    if (place.textContent && place.closest("#panel > details")) place.closest("#panel > details").open = true;
    const inputs = place.closest(".field")?.querySelectorAll(".xpath") ?? [input(CSS.escape(key))];
    for (const node of inputs) if (node) node.ariaInvalid = Boolean(place.textContent);
  }
}
