// Figures that fit their place, on the screen, on paper and on a slide.

const PRINT_WIDTH = 850; // a sheet's width at the zoom that page.css prints with
const SLIDE_WIDTH = 720;
const SLIDE_SCALE = 3;
const LEAST_WIDTH = 260;
const FONT = "system-ui, sans-serif";
const HALO = { fill: COLOUR.ink, stroke: COLOUR.paper, strokeWidth: 3 };
const RULER = Object.assign(element("canvas", {}).getContext("2d"), { font: `12px ${FONT}` });
const widthOf = (text) => RULER.measureText(text).width;
const redraws = new Map();

// Draw `options(width)` with Observable Plot in a figure, or in that of this id if the page has it.
// `options` gives null if there is nothing to draw. `legend` maps names to colours.
function figure(id, options, legend = {}) {
  const place = typeof id === "string" ? document.getElementById(id) : id;
  if (!place) return;
  const heading = place.querySelector("h3");
  const title = heading.textContent;
  if (!options(LEAST_WIDTH)) return place.replaceChildren(heading, element("p", { className: "empty" }, "None."));
  const plot = (width) =>
    Plot.plot({ width, marginBottom: 42, style: { font: RULER.font }, ariaLabel: title, ...options(width) });
  const keys = Object.entries(legend).map(([name, colour]) =>
    element("span", {}, element("i", { style: `background: ${colour}` }), name),
  );
  const onclick = async () => save(await slide(plot(SLIDE_WIDTH), title, legend), title, "png");
  const button = element("button", { onclick, ariaLabel: `Save image: ${title}` }, "Save image");
  const canvas = element("div", {});
  heading.after(element("div", { className: "legend" }, ...keys, button), canvas);
  let drawnAt;
  const draw = (printing) => {
    const paper = place.closest(".pair") ? (PRINT_WIDTH - 40) / 2 : PRINT_WIDTH;
    const width = printing ? paper : Math.max(place.clientWidth, LEAST_WIDTH);
    if (width !== drawnAt) canvas.replaceChildren(Object.assign(plot((drawnAt = width)), { role: "img" }));
  };
  redraws.set(place, draw);
  draw(false);
}

// A PNG with the title and the legend, in the light colours whatever the screen's are.
async function slide(svg, title, legend) {
  const light = document.styleSheets[0].cssRules[0].style;
  const resolved = (text) => text.replace(/var\((--\w+)\)/g, (_, name) => light.getPropertyValue(name));
  svg.style.color = resolved(COLOUR.ink);
  const markup = resolved(new XMLSerializer().serializeToString(svg));
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(markup)}` });
  await image.decode();
  const [margin, top] = [16, Object.keys(legend).length ? 66 : 46];
  const [width, height] = [image.width + 2 * margin, image.height + top + margin];
  const canvas = element("canvas", { width: SLIDE_SCALE * width, height: SLIDE_SCALE * height });
  const pen = canvas.getContext("2d");
  const write = (text, font, colour, x, y) => {
    Object.assign(pen, { font: `${font} ${FONT}`, fillStyle: resolved(colour) }).fillText(text, x, y, image.width);
    return x + pen.measureText(text).width;
  };
  pen.scale(SLIDE_SCALE, SLIDE_SCALE);
  Object.assign(pen, { fillStyle: resolved(COLOUR.paper) }).fillRect(0, 0, width, height);
  write(title, "bold 16px", COLOUR.ink, margin, 30);
  let left = margin;
  for (const [name, colour] of Object.entries(legend)) {
    left = 16 + write(name, "12px", COLOUR.ink, write("● ", "12px", colour, left, 52), 52);
  }
  pen.drawImage(image, margin, top, image.width, image.height);
  return new Promise((made) => canvas.toBlob(made));
}

// Each name in at most about this many letters, and no two alike. Words that all share go first.
function shortNames(names, most) {
  const words = names.map((name) => name.match(/[^\s_.-]+[\s_.-]*|[\s_.-]+/g) ?? []);
  const shared = names.length > 1 ? d3.intersection(...words) : new Set();
  const half = Math.floor(most / 2);
  const short = names.map((name, at) => {
    if (name.length <= most) return name;
    const own = words[at].map((word) => (shared.has(word) ? "…" : word)).join("").replace(/…+/g, "…");
    return own.length <= most ? own : `${own.slice(0, half)}…${own.slice(1 - half)}`;
  });
  const twins = d3.group(d3.range(names.length), (at) => short[at]);
  const numbered = (text, at) => (twins.get(text).length > 1 ? `${text} #${at + 1}` : text);
  return new Map(names.map((name, at) => [name, numbered(short[at], at)]));
}

// The frame of a figure with a row for each name.
function rowsOf(names, width, label, x = {}) {
  const short = shortNames(names, Math.floor(width / 13));
  const marginLeft = 14 + d3.max(short.values(), widthOf);
  const ticks = Math.max(2, Math.min(8, (width - marginLeft) / 70));
  return {
    height: 22 * names.length + 50,
    marginTop: 4,
    marginLeft,
    x: { label, grid: true, ticks, nice: true, inset: 6, labelAnchor: "center", labelArrow: "none", labelOffset: 36, ...x },
    y: { type: "band", domain: names, label: null, tickSize: 0, tickFormat: (name) => short.get(name) },
  };
}

// A mark that names points, each on a side where it hides no point and no other name.
function labels(named, points, { x, y }, text, radius) {
  return (_, scales, __, { width, height, marginLeft, marginTop, marginBottom }) => {
    const spot = (point) => [scales.x(point[x]), scales.y(point[y])];
    const taken = points.map(spot).map(([a, b]) => [a - radius, b - radius, a + radius, b + radius]);
    const isFree = ([left, top, right, bottom]) =>
      left > marginLeft && right < width && top > marginTop && bottom < height - marginBottom &&
      !taken.some((box) => box[0] < right && left < box[2] && box[1] < bottom && top < box[3]);
    const group = d3.create("svg:g").attr("class", "labels").attr("fill", COLOUR.ink).attr("text-anchor", "start");
    for (const point of named) {
      const [[a, b], long, gap] = [spot(point), widthOf(text(point)), radius + 2];
      const corners = [[a + gap, b - 7], [a - gap - long, b - 7], [a - long / 2, b - gap - 14], [a - long / 2, b + gap]];
      const box = corners.map(([left, top]) => [left, top, left + long, top + 14]).find(isFree);
      if (!box) continue;
      taken.push(box);
      group.append("text").attr("x", box[0]).attr("y", box[1] + 11).text(text(point));
    }
    return group.node();
  };
}

for (const event of ["resize", "afterprint", "beforeprint"]) {
  addEventListener(event, () =>
    redraws.forEach((draw, place) => (place.isConnected ? draw(event === "beforeprint") : redraws.delete(place))),
  );
}
