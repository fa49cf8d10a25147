const { animal, genes, samples, pathways, hasSignal } = DATA;
const Animal = animal[0].toUpperCase() + animal.slice(1);
const SIDES = { [animal]: COLOUR.animal, "predicted human": COLOUR.human };
const PARTS = { typical: COLOUR.typical, specific: COLOUR.specific };
const GROUPS = { case: COLOUR.bad, control: COLOUR.typical };
const DISTANCES = { "from its own group": COLOUR.ink, "from the other": "#8fb4de" };
const ROWS = 12;
const NAMED_SAMPLES = 16;

// A row for each name, with a line between two of its values: by default, animal and prediction.
function shift(rows, y, [from, to], width, label, [before, after] = Object.values(SIDES)) {
  if (!rows.length) return null;
  return {
    ...rowsOf(rows.map((row) => row[y]), width, label),
    marks: [
      Plot.ruleX([0], { stroke: COLOUR.typical }),
      Plot.ruleY(rows, { y, x1: from, x2: to, stroke: "#c3cbd4", strokeWidth: 2 }),
      Plot.dot(rows, { y, x: from, r: 4.5, fill: before, title: y }),
      Plot.dot(rows, { y, x: to, r: 4.5, fill: after, title: y }),
    ],
  };
}

function components(width) {
  const at = { x: "pc1", y: "pc2" };
  const flagged = samples.filter((sample) => sample.flag);
  const inTurn = samples.length > NAMED_SAMPLES ? flagged : [...flagged, ...samples];
  const gaps = [(span(samples, at.x) * 150) / width, span(samples, at.y) / 9];
  const fill = (sample) => GROUPS[sample.group];
  const text = (sample) => clipped(sample.sample, 16);
  return {
    height: 270,
    marginTop: 26,
    inset: 20,
    insetLeft: 54,
    insetRight: 36,
    grid: true,
    x: { label: "PC 1", ticks: 5 },
    y: { label: "PC 2", ticks: 5 },
    marks: [
      Plot.text(spaced(inTurn, at.x, at.y, gaps), { ...at, text, dy: -14, fontSize: 11, ...HALO }),
      Plot.dot(samples, { ...at, r: 5, fill, fillOpacity: 0.8, stroke: "white", title: "sample" }),
      Plot.dot(flagged, { ...at, r: 9, stroke: COLOUR.ink }),
    ],
  };
}

function distances(width) {
  const fit = (sample) => sample.distance_other / sample.distance_own;
  const worst = d3.sort(samples, (sample) => !sample.flag, fit).slice(0, NAMED_SAMPLES);
  const keys = ["distance_own", "distance_other"];
  return shift(worst, "sample", keys, width, "Distance", Object.values(DISTANCES));
}

figure("components", components, GROUPS);
figure("distances", distances, DISTANCES);

figure("scatter", (width) => {
  const at = { x: `${animal}_effect`, y: "prediction" };
  const height = Math.min(420, width);
  const extremes = d3.zip(largest(genes, at.y, 40), largest(genes, at.x, 40)).flat();
  const gaps = [(span(genes, at.x) * 80) / width, (span(genes, at.y) * 30) / height];
  const named = spaced(extremes, at.x, at.y, gaps);
  return {
    height,
    marginTop: 28,
    inset: 26,
    x: { label: `${Animal} effect`, ticks: 7 },
    y: { label: "Predicted human effect", ticks: 7 },
    color: { type: "log", range: ["#c5d8ee", "#0d3868"], interpolate: "lab" },
    marks: [
      Plot.ruleX([0], { stroke: COLOUR.rule }),
      Plot.ruleY([0], { stroke: COLOUR.rule }),
      Plot.dot(genes, Plot.hexbin({ fill: "count" }, { ...at, binWidth: 8 })),
      Plot.dot(named, { ...at, r: 3, fill: COLOUR.ink }),
      Plot.text(named, { ...at, text: "human_symbol", dy: -10, fontSize: 11, ...HALO }),
    ],
  };
});

const strongest = (rows, key) => d3.sort(largest(rows, key, ROWS), (row) => -row[key]);

for (const [change, key] of [["gained", "prediction"], ["lost", `${animal}_effect`]]) {
  const rows = strongest(genes.filter((gene) => gene.change === change), key);
  figure(change, (width) => shift(rows, "human_symbol", [`${animal}_effect`, "prediction"], width, "Effect"), SIDES);
}

for (const [id, key] of [["largest", "prediction"], ["most-specific", "specific"]]) {
  const draw = (width) => {
    const rows = strongest(genes, key);
    const parts = Object.entries(PARTS).reverse().flatMap(([part, fill]) =>
      rows.map((gene) => ({ y: gene.human_symbol, x: gene[part], fill })),
    );
    return {
      ...rowsOf(rows.map((gene) => gene.human_symbol), width, "Predicted human effect"),
      marks: [Plot.barX(parts, { x: "x", y: "y", fill: "fill", insetTop: 2, insetBottom: 2 }), Plot.ruleX([0])],
    };
  };
  figure(id, draw, PARTS);
}

const reach = d3.max(genes, (gene) => Math.max(-gene.low, gene.high)) || 1;

function intervalBar(_, { low, prediction, high }) {
  const [from, at, to] = [low, prediction, high].map((value) => 50 + (50 * value) / reach);
  return element(
    "span",
    { className: "interval", style: `color: ${hasSignal ? COLOUR.human : COLOUR.typical}` },
    element("i", { style: `left: ${from}%; width: ${to - from}%` }),
    element("b", { style: `left: ${at}%` }),
  );
}

// One choice for each value that the rows have under a key.
const choices = (rows, key) =>
  Object.fromEntries(
    d3.sort(new Set(rows.map((row) => row[key])))
      .filter(Boolean)
      .map((value) => [`${key}: ${value}`, (row) => row[key] === value]),
  );

table(
  "gene-table",
  genes,
  [
    { key: "human_symbol", title: "Human gene", kind: "key" },
    number("prediction", "Predicted"),
    number("low", "Interval", intervalBar),
    number("high", "Range", (high, { low }) => [low, high].map(d3.format("+.1f")).join(" to ")),
    number("p_direction", "Same sign", percent),
    number("typical", "Typical"),
    number("specific", "Specific"),
    { key: `${animal}_symbol`, title: `${Animal} gene` },
    number(`${animal}_effect`, `${Animal} effect`),
    number(`${animal}_log2fc`, `${Animal} log2 FC`),
    ...(hasSignal ? [{ key: "change", title: "Change" }] : []),
    { key: "lineage", title: "Lineage" },
  ],
  {
    search: "Search, or paste a list of genes",
    filters: { "All genes": () => true, ...choices(genes, "change"), ...choices(genes, "lineage") },
    pageSize: hasSignal ? 20 : 10,
  },
);

if (pathways) {
  for (const set of pathways) set.name = set.pathway.replace(/^(HALLMARK|REACTOME|GOBP)_/, "").replaceAll("_", " ");
  for (const [id, status] of [["pathways-gained", "only after translation"], ["pathways-both", "both"]]) {
    const rows = strongest(pathways.filter((set) => set.status === status), "prediction_nes");
    figure(id, (width) => shift(rows, "name", [`${animal}_nes`, "prediction_nes"], width, "Enrichment score"), SIDES);
  }
  const qvalue = (q) => (q < 0.001 ? "<0.001" : q.toFixed(3));
  table(
    "pathway-table",
    pathways,
    [
      { key: "pathway", title: "Gene set", kind: "prose", show: (_, set) => set.name },
      { key: "status", title: "Enriched" },
      number("genes", "Genes", String),
      number(`${animal}_nes`, `${Animal} score`),
      number(`${animal}_qvalue`, `${Animal} FDR`, qvalue),
      number("prediction_nes", "Predicted score"),
      number("prediction_qvalue", "Predicted FDR", qvalue),
      number("typical", "Typical"),
      number("specific", "Specific"),
      number("putative", "Gained genes", String),
      number("putative_qvalue", "Their FDR", qvalue),
    ],
    { search: "Search gene sets", filters: { "All sets": () => true, ...choices(pathways, "status") }, pageSize: 10 },
  );
}
