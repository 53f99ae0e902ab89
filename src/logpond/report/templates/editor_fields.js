// The rows of the form that stand for fields and for conditions.
const KINDS = {
  text: "Text", link: "Link", image: "Image address", attribute: "Attribute", html: "Inner HTML",
  outer_html: "Outer HTML", url: "Page's URL", title: "Page's title", time: "Time of collection",
};

// An input that keeps `holder[key]` up to date. The form's own listener then refreshes the table.
function bound(holder, key, properties) {
  const shown = properties.type === "checkbox" ? "checked" : "value";
  const node = element("input", { autocomplete: "off", spellcheck: false, ...properties, [shown]: holder[key] ?? "" });
  node.addEventListener("input", () => (holder[key] = node[shown]));
  return node;
}

function choice(options, chosen, ariaLabel, choose) {
  const node = element("select", { ariaLabel }, ...options.map(([value, text]) => new Option(text, value)));
  node.value = chosen;
  node.addEventListener("input", () => {
    choose(node.value);
    showForm();
  });
  return node;
}

function fieldRow(field) {
  const problem = element("p", { className: "problem", role: "alert" });
  problem.dataset.problem = keyOf(field);
  const name = bound(field, "name", { ariaLabel: "Field name" });
  name.addEventListener("input", () => {
    field.name = field.name.trim();
    problem.dataset.problem = keyOf(field);
    showConditions();
  });
  const hasPath = !OF_THE_PAGE.includes(field.as);
  if (hasPath && !field.xpath.length) field.xpath.push("");
  const widen = button("Widen", () => aimAt(aim?.field === field ? null : { purpose: "field", field }));
  Object.assign(widen, { hidden: !hasPath, ariaPressed: aim?.field === field, title: "Click a second example" });
  const row = element("div", { className: "field", role: "group", ariaLabel: field.isDetail ? "Detail field" : "Field" },
    element("div", { className: "row" },
      name,
      choice(Object.entries(KINDS), field.as, "What to read", (kind) => (field.as = kind)),
      widen,
      button("✕", () => removeField(field), "Remove")),
    ...(hasPath ? field.xpath : []).map((_, index) => bound(field.xpath, index, { className: "xpath", ariaLabel: "XPath" })),
    field.as === "attribute" ? element("label", {}, "Attribute", bound(field, "attribute", { placeholder: "data-id" })) : "",
    problem,
    fieldOptions(field));
  row.classList.toggle("current", field === currentField);
  row.addEventListener("focusin", () => {
    currentField = field;
    for (const other of all(".field")) other.classList.toggle("current", other === row);
    showMarks();
  });
  return row;
}

function fieldOptions(field) {
  const joinable = (each) => each.isDetail === field.isDetail && each.as === field.as && !OF_THE_PAGE.includes(each.as);
  const others = [...model.fields.entries()].filter(([, each]) => each !== field && joinable(each));
  const labelled = (text, node) => element("label", {}, text, node);
  const ticked = (text, key) => element("label", { className: "check" }, bound(field, key, { type: "checkbox" }), text);
  const joinWith = choice([["", "Choose a field"], ...others.map(([index, { name }]) => [index, name])], "", "Join with",
    (index) => join(field, model.fields[index]));
  joinWith.onfocus = () => others.forEach(([, { name }], n) => (joinWith.options[n + 1].text = name));
  const options = element("details", { open: Boolean(field.isOpen) },
    element("summary", {}, `${field.isDetail ? "From the detail page. " : ""}Trim, join and more`),
    element("div", { className: "grid" },
      labelled("Cut up to and including", bound(field, "trim_start", { placeholder: "Director:" })),
      labelled("Cut from", bound(field, "trim_end", { placeholder: "(" })),
      labelled("Join with", joinWith),
      labelled("Between joined values", bound(field, "join", { placeholder: "keep them apart" })),
      ticked("Required", "isRequired"),
      ticked("Key for dropping repeats", "isKey")));
  options.ontoggle = () => (field.isOpen = options.open);
  return options;
}

function join(field, other) {
  field.xpath.push(...other.xpath);
  field.join ||= " ";
  removeField(other);
}

function addField(name, given, isDetail) {
  model.fields.push((currentField = fieldFrom(name, given, isDetail)));
  changed();
  const added = all(".field").at(-1).querySelector("input");
  added.closest(".field").scrollIntoView({ block: "nearest" });
  added.focus({ preventScroll: true });
  added.select();
}

function removeField(field) {
  model.fields = model.fields.filter((each) => each !== field);
  model.conditions = model.conditions.filter((each) => each.field !== field);
  if (aim?.field === field) aim = null;
  changed();
}

function conditionRow(condition) {
  const fields = model.fields.map(({ name }, index) => [index, name]);
  const remove = () => {
    model.conditions = model.conditions.filter((each) => each !== condition);
    changed();
  };
  return element("div", { className: "row condition" },
    element("b", {}, condition.stops ? "Stop if" : "Keep if"),
    choice(fields, model.fields.indexOf(condition.field), "Field", (index) => (condition.field = model.fields[index])),
    choice(Object.entries(TESTS), condition.test, "Test", (test) => (condition.test = test)),
    bound(condition, "value", { ariaLabel: "Value", disabled: ["empty", "filled"].includes(condition.test) }),
    button("✕", remove, "Remove"));
}

function addCondition(stops) {
  if (!model.fields.length) throw new Error("Make a field first.");
  model.conditions.push({ field: model.fields[0], stops, test: "contains", value: "" });
  changed();
}

function showConditions() {
  byId("conditions").replaceChildren(...model.conditions.map(conditionRow));
  byId("add-stop").hidden = model.conditions.some(({ stops }) => stops);
}

function showForm() {
  byId("fields").replaceChildren(...model.fields.map(fieldRow));
  byId("path-items").hidden = !isList();
  for (const node of all("[data-pick]")) node.ariaPressed = aim?.purpose === node.dataset.pick;
  showConditions();
  showHint();
}
