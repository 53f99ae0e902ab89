const LOOKS = {
  light: { ink: "#17222e", soft: "#586575", line: "#e9ecf0", edge: "#c3cbd4", card: "#fff", accent: "#2563a8", mark: "#b45f06" },
  dark: { ink: "#e6ebf2", soft: "#a3b0c0", line: "#2a354b", edge: "#4a5871", card: "#172033", accent: "#4a8fdd", mark: "#f0a64a" },
};
const DAY = 86400000;
const data = document.getElementById("charts");
const onDark = JSON.parse(data.dataset.onDark);

const look = () => LOOKS[document.documentElement.dataset.theme];
const themed = (colour) => (look() === LOOKS.dark && onDark[colour]) || colour;
const partialNote = (x, partial) => x.map((at) => (partial.includes(at) ? " (partial day)" : ""));

// Plotly reads some tags in names, links among them.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function draw(element, traces, { xaxis, yaxis, ...rest }) {
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: look().line };
  const layout = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: look().soft },
    paper_bgcolor: look().card,
    plot_bgcolor: look().card,
    margin: { t: 8, r: 12, b: 24, l: 8 },
    showlegend: false,
    dragmode: false,
    hovermode: "x unified",
    hoverlabel: { bgcolor: look().card, bordercolor: look().edge, font: { color: look().ink }, namelength: 30 },
    xaxis: { ...axis, showgrid: false, linecolor: look().edge, tickangle: 0, ...xaxis },
    yaxis: { ...axis, rangemode: "tozero", nticks: 6, ticklabelstandoff: 6, ...yaxis },
    ...rest,
  };
  Plotly.newPlot(element, traces, layout, { displayModeBar: false, responsive: true });
}

// The unit in which the tallest stack reads best, and what to divide by.
function scale({ unit, series }) {
  if (unit === "%") return { divisor: 0.01, suffix: "%", format: ".1f" };
  const stacks = new Map();
  for (const { x, y } of series) x.forEach((at, i) => stacks.set(at, (stacks.get(at) ?? 0) + y[i]));
  const tallest = Math.max(1, ...stacks.values());
  if (unit !== "B") return { divisor: 1, suffix: "", format: ",d", whole: tallest < 5 };
  const power = Math.min(5, Math.floor(Math.log10(tallest) / 3));
  return { divisor: 1000 ** power, suffix: ` ${["", ..."kMGTP"][power]}B`, format: ",.3~r" };
}

function bars(x, colour, partial) {
  const shape = x.map((at) => (partial.includes(at) ? "/" : ""));
  const pattern = { shape, size: 6, solidity: 0.45, fgcolor: themed(colour), bgcolor: look().card };
  return { color: themed(colour), line: { width: 0 }, ...(partial.length && { pattern }) };
}

// No line leads to a partial day, since it would draw a fall.
function lineAndDots(trace, colour, partial) {
  const { x } = trace, color = themed(colour);
  const [y, apart] = [false, true].map((wanted) => trace.y.map((value, i) => (partial.includes(x[i]) === wanted ? value : null)));
  // A value between two gaps has no line, so it always needs its dot.
  const size = y.map((_, i) => (x.length < 32 || (y[i - 1] ?? y[i + 1] ?? null) === null ? 6 : 0));
  const line = { ...trace, y, mode: "lines+markers", line: { color, width: 2 }, marker: { color, line: { width: 0 }, opacity: 1, size } };
  const dots = { ...trace, y: apart, mode: "markers", marker: { color, symbol: "circle-open", size: 8, line: { width: 2 } } };
  return apart.some((value) => value !== null) ? [line, dots] : [line];
}

function stacked(element, chart, xaxis, { width, gap = 0.25 } = {}) {
  const { divisor, suffix, format, whole } = scale(chart);
  const { partial = [] } = chart;
  const traces = chart.series.map(({ name, colour, x, y }) => ({
    type: "bar",
    name: plain(name),
    x,
    y: y.map((value) => value / divisor),
    width: width && width * (1 - gap),
    marker: bars(x, colour, partial),
    customdata: partialNote(x, partial),
    hovertemplate: `%{y:${format}}${suffix}%{customdata}`,
  }));
  const yaxis = { ticksuffix: suffix, tickformat: ",~r" };
  if (whole) yaxis.dtick = 1;
  if (chart.unit === "%") Object.assign(yaxis, { range: [0, 101], dtick: 25 });
  draw(element, traces, { barmode: "stack", bargap: gap, xaxis, yaxis });
}

// Lines, or bars side by side. A null is a gap.
function compared(element, { kind, series, suffix = "", partial = [] }, xaxis, { gap = 0.25 } = {}) {
  const values = series.flatMap(({ y }) => y).filter((value) => value !== null);
  const whole = values.every(Number.isInteger);
  const traces = series.flatMap(({ name, colour, x, y }) => {
    const hovertemplate = `%{y:${whole ? ",d" : ",.6~r"}}${suffix}%{customdata}`;
    const trace = { name: plain(name), x, y, customdata: partialNote(x, partial), hovertemplate };
    return kind === "bar" ? { ...trace, type: "bar", marker: bars(x, colour, partial) } : lineAndDots(trace, colour, partial);
  });
  const yaxis = { ticksuffix: suffix, tickformat: ",~r" };
  if (whole && values.every((value) => Math.abs(value) < 5)) yaxis.dtick = 1;
  draw(element, traces, { bargap: gap, xaxis, yaxis });
}

const plot = (element, chart, ...rest) => (chart.kind ? compared : stacked)(element, chart, ...rest);

// Each x is a day and an hour, as in 2024-03-01 14:00.
function byDayAndHour(element, chart) {
  const { x } = chart.series[0];
  const fit = Math.max(2, Math.floor(element.clientWidth / 62));
  const xaxis = { type: "date", hoverformat: "%a %-d %b, %H:00", tick0: x[0] };
  if (x.length <= 24) Object.assign(xaxis, { tickformat: "%H:00", dtick: DAY / (fit < 8 ? 4 : 8) });
  else Object.assign(xaxis, { tickformat: "%-d %b", dtick: Math.ceil(x.length / 24 / fit) * DAY });
  plot(element, chart, xaxis);
}

function byDay(element, chart) {
  const days = [...new Set(chart.series.flatMap(({ x }) => x))].sort();
  const [first, last] = [days[0], days.at(-1)].map(Date.parse);
  const length = (last - first) / DAY + 1;
  // A few days are given a week's room, so that one bar does not fill the chart.
  const room = (chart.kind === "line" ? 0.3 : Math.max(0.5, (8 - length) / 2)) * DAY;
  const fit = Math.max(2, Math.floor(element.clientWidth / 62));
  const xaxis = {
    type: "date",
    range: [first - room, last + room].map((time) => new Date(time).toISOString()),
    hoverformat: "%a %-d %b %Y",
    tickformat: length > 150 ? "%b %Y" : "%-d %b",
  };
  if (length <= 7) xaxis.tickvals = days.filter((_, i) => length <= fit || i % 2 === 0);
  else if (length <= 150) Object.assign(xaxis, { tick0: days[0], dtick: Math.ceil(length / fit) * DAY });
  else xaxis.dtick = `M${Math.ceil(length / 24 / fit)}`;
  plot(element, chart, xaxis, { width: DAY, gap: element.clientWidth / length < 6 ? 0 : 0.25 });
}

function byHour(element, chart) {
  const dtick = element.clientWidth < 420 ? 6 : 3;
  const xaxis = { range: [-0.6, 23.6], tick0: 0, dtick, tickformat: "02d", hoverformat: "02d", ticksuffix: ":00" };
  plot(element, chart, xaxis, { width: 1 });
}

function curve(element, { x, y, head, line }) {
  const end = x.indexOf(head);
  const reach = Math.max(1, Math.log10(x.at(-1)));
  const traces = [
    { x: x.slice(0, end + 1), y, fill: "tozeroy", fillcolor: `${look().accent}1f`, mode: "none", hoverinfo: "skip" },
    { x, y, mode: "lines", line: { color: look().accent, width: 2.5 }, hovertemplate: "Top %{x:,}: %{y:.1%}<extra></extra>" },
    { x: [head], y: [y[end]], mode: "markers", marker: { color: look().mark, size: 9 }, hoverinfo: "skip", cliponaxis: false },
  ];
  draw(element, traces, {
    hovermode: "closest",
    xaxis: {
      type: "log",
      range: [0, reach + 0.05],
      dtick: Math.ceil((reach * 70) / element.clientWidth),
      tickformat: reach < 5 ? ",d" : "~s",
      title: { text: "URLs, heaviest first (logarithmic)", font: { size: 12 }, standoff: 8 },
    },
    yaxis: { range: [0, 1.03], dtick: 0.2, tickformat: ".0%" },
    shapes: [{
      type: "line", xref: "paper", x0: 0, x1: 1, y0: line, y1: line,
      line: { color: look().mark, width: 1.5, dash: "dash" },
      label: { text: `${+(100 * line).toFixed(1)}% line`, textposition: "start", xanchor: "left", font: { color: look().mark } },
    }],
  });
}

const special = { hours: byHour, dayAndHour: byDayAndHour, curve };
for (const [id, chart] of Object.entries(JSON.parse(data.textContent))) {
  const element = document.getElementById(`chart-${id}`);
  const show = () => (special[chart.axis ?? id] ?? byDay)(element, chart);
  // A site that is folded away has no width to draw in.
  const folded = element.closest("details:not([open])");
  if (folded) folded.addEventListener("toggle", show, { once: true });
  else show();
  addEventListener("themechange", () => element.hasChildNodes() && show());
}

const countries = new Intl.DisplayNames("en", { type: "region" });
for (const cell of document.querySelectorAll(".countries bdi")) {
  if (/^[A-Z]{2}$/.test(cell.textContent)) cell.textContent = countries.of(cell.textContent);
}
