// What every report shares: its data, and figures that fit their place.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
for (const [name, value] of Object.entries(DATA)) if (value?.columns) DATA[name] = records(value);
const COLOUR = Object.fromEntries(
  ["ink", "muted", "rule", "animal", "human", "typical", "specific", "bad"].map((name) => [
    name,
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim(),
  ]),
);
const PRINT_WIDTH = 850; // a sheet's width at the zoom that page.css prints with
const LEAST_WIDTH = 260;
const HALO = { fill: COLOUR.ink, stroke: "white", strokeWidth: 3 };

const signed = d3.format("+.2f");
const percent = d3.format(".0%");
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const largest = (rows, key, count) => d3.sort(rows, (row) => -Math.abs(row[key])).slice(0, count);

function records({ columns, data }) {
  return data.map((cells) => {
    const row = {};
    columns.forEach((name, at) => (row[name] = cells[at]));
    return row;
  });
}

// Strings among the children become text nodes, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const redraws = [];

// Draw `options(width)` with Observable Plot in the figure of this id, if the page has it.
function figure(id, options, legend = {}) {
  const place = document.getElementById(id);
  if (!place) return;
  const keys = Object.entries(legend).map(([name, colour]) =>
    element("span", {}, element("i", { style: `background: ${colour}` }), name),
  );
  const canvas = element("div", {});
  const caption = place.querySelector("figcaption");
  if (keys.length) place.insertBefore(element("div", { className: "legend" }, ...keys), caption);
  place.insertBefore(canvas, caption);
  let drawnAt;
  const draw = (printing) => {
    const paper = place.parentNode.matches(".pair") ? (PRINT_WIDTH - 40) / 2 : PRINT_WIDTH;
    const width = printing ? paper : Math.max(place.clientWidth, LEAST_WIDTH);
    if (width === drawnAt) return;
    drawnAt = width;
    const plot = options(width);
    canvas.replaceChildren(
      plot
        ? Plot.plot({ width, marginBottom: 42, style: { fontSize: "12px" }, ...plot })
        : element("p", { className: "empty" }, "None."),
    );
  };
  redraws.push(draw);
  draw(false);
}

const RULER = Object.assign(element("canvas", {}).getContext("2d"), { font: "12px system-ui, sans-serif" });

// The frame of a figure with a row for each name.
function rowsOf(names, width, label) {
  const shortened = (name) => clipped(name, Math.floor(width / 14));
  const marginLeft = 14 + d3.max(names, (name) => RULER.measureText(shortened(name)).width);
  const ticks = Math.max(2, Math.min(8, (width - marginLeft) / 70));
  return {
    height: 22 * names.length + 50,
    marginTop: 4,
    marginLeft,
    x: { label, grid: true, ticks, nice: true, labelAnchor: "center", labelArrow: "none", labelOffset: 36 },
    y: { type: "band", domain: names, label: null, tickSize: 0, tickFormat: shortened },
  };
}

// Those of the points whose names do not collide, the first ones preferred.
function spaced(points, x, y, [xGap, yGap]) {
  const kept = [];
  const clear = (a, b) => Math.abs(a[x] - b[x]) > xGap || Math.abs(a[y] - b[y]) > yGap;
  for (const point of points) if (kept.every((other) => clear(point, other))) kept.push(point);
  return kept;
}

const span = (rows, key) => d3.max(rows, (row) => row[key]) - d3.min(rows, (row) => row[key]);

for (const event of ["resize", "afterprint", "beforeprint"]) {
  addEventListener(event, () => redraws.forEach((draw) => draw(event === "beforeprint")));
}
for (const heading of document.querySelectorAll("section > h2")) {
  const link = element("a", { href: `#${heading.parentNode.id}` }, heading.textContent);
  document.querySelector("nav").append(link);
}
