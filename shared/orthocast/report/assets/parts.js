// The figures and tables that several reports have.

const { animal = "animal" } = DATA;
const Animal = capital(animal);
const ROWS = 12;
const GENE_HINT = "Find a gene by any name, or paste a list";
const READINGS = { resembles: COLOUR.specific, reverses: COLOUR.bad, "not clear": COLOUR.typical };

const strongest = (rows, key, count = ROWS) => d3.sort(largest(rows, key, count), (row) => -row[key]);
const between = (key, format = decimals) => (value, row) =>
  row[`${key}_low`] === null
    ? "not known"
    : element("span", {}, format(value), element("small", {}, `${format(row[`${key}_low`])} to ${format(row[`${key}_high`])}`));

// A row for each name, with a line between two of its values. `sides` maps their keys to colours.
function shift(rows, y, sides, width, label, isSure = () => true) {
  if (!rows.length) return null;
  const [x1, x2] = Object.keys(sides);
  const dots = Object.entries(sides).map(([x, stroke]) =>
    Plot.dot(rows, { y, x, r: 4, stroke, fill: (row) => (isSure(row, x) ? stroke : COLOUR.paper), title: y }),
  );
  return {
    ...rowsOf(rows.map((row) => row[y]), width, label),
    marks: [
      Plot.ruleX([0], { stroke: COLOUR.typical }),
      Plot.ruleY(rows, { y, x1, x2, stroke: COLOUR.typical, strokeOpacity: 0.4, strokeWidth: 2 }),
      ...dots,
    ],
  };
}

// A row for each name, with a value and its interval.
function intervals(rows, y, [x, x1, x2], fill, width, label, format = decimals, axis = {}) {
  if (!rows.length) return null;
  return {
    ...rowsOf(rows.map((row) => row[y]), width, label, axis),
    marginRight: 46,
    marks: [
      Plot.ruleX([0], { stroke: COLOUR.typical }),
      Plot.ruleY(rows, { y, x1, x2, stroke: fill, strokeWidth: 3, strokeOpacity: 0.4 }),
      Plot.dot(rows, { x, y, fill, r: 4.5, title: y }),
      Plot.text(rows, { y, text: (row) => format(row[x]), frameAnchor: "right", dx: 44 }),
    ],
  };
}

// Steps are {name, value, section}, and the last bar is their sum.
function waterfall(steps, sum, width) {
  let total = 0;
  // Two responses may go by one name, and then share a bar.
  const bars = d3.groups(steps, (step) => step.name).map(([name, own]) => {
    const value = d3.sum(own, (step) => step.value);
    return { name, value, section: own[0].section, from: total, to: (total += value) };
  });
  bars.push({ name: sum, section: "human", from: 0, to: total, value: total });
  const end = (bar) => Math.max(bar.from, bar.to);
  return {
    ...rowsOf(bars.map((bar) => bar.name), width, "Predicted human effect"),
    height: 28 * bars.length + 48,
    marginRight: 48,
    marks: [
      Plot.barX(bars, { y: "name", x1: "from", x2: "to", fill: (bar) => COLOUR[bar.section], title: "name" }),
      Plot.text(bars, { y: "name", x: end, text: (bar) => signed(bar.value), textAnchor: "start", dx: 5, ...HALO }),
      Plot.ruleX([0]),
    ],
  };
}

function scatter(width, [across, up], ...marks) {
  return {
    height: Math.min(420, width),
    marginTop: 28,
    inset: 16,
    x: { label: across, ticks: 6, labelOffset: 36 },
    y: { label: up, ticks: 6 },
    marks: [Plot.ruleX([0], { stroke: COLOUR.rule }), Plot.ruleY([0], { stroke: COLOUR.rule }), ...marks],
  };
}

// Rows of `compare`.
function ranking(id, rows, y) {
  const fill = (row) => READINGS[row.reading] ?? COLOUR.typical;
  figure(id, (width) => intervals(rows, y, ["r", "r_low", "r_high"], fill, width, "Agreement, r"), READINGS);
}

const COMPARISON_COLUMNS = [
  { key: "name", title: "Condition", kind: "key" },
  { key: "reading", title: "Reading" },
  number("r", "r", between("r")),
  number("rank", "Rank", between("rank", String)),
  number("pathway_r", "r by pathway", between("pathway_r")),
  number("genes", "Genes", whole),
  number("unrelated_closer", "Unrelated diseases that are closer", String),
];

if (DATA.targets) {
  const { targets, people } = DATA;
  const at = { x: `${animal}_log2fc`, y: "human_log2fc" };
  const fills = { "carries over": COLOUR.specific, opposite: COLOUR.bad, "human only": COLOUR.human, "animal only": COLOUR.animal };
  const judged = targets.filter((gene) => gene.status in fills && gene[at.x] !== null);
  const [kept, opposite] = ["carries over", "opposite"].map((status) => judged.filter((gene) => gene.status === status));
  const map = (width) =>
    scatter(
      width,
      [`${Animal}, log2 fold change`, `${capital(people)}, log2 fold change`],
      Plot.dot(judged, { ...at, r: 2.5, fill: (gene) => fills[gene.status], fillOpacity: 0.6, title: "human_symbol", reverse: true }),
      labels([...kept.slice(0, 16), ...opposite.slice(0, 8)], judged, at, (gene) => gene.human_symbol, 3),
    );
  figure("target-map", (width) => (judged.length ? map(width) : null), fills);
  const sides = { [at.x]: COLOUR.animal, [at.y]: COLOUR.human };
  figure(
    "target-leaders",
    (width) => shift(d3.sort(kept.slice(0, 17), (gene) => -gene[at.y]), "human_symbol", sides, width, "log2 fold change"),
    { [animal]: COLOUR.animal, [people]: COLOUR.human },
  );
  table(
    "target-table",
    targets,
    [
      { key: "human_symbol", title: "Human gene", kind: "key" },
      { key: `${animal}_symbol`, title: `${Animal} gene` },
      { key: "status", title: "Status", show: (status, gene) => (gene?.reason ? element("span", {}, status, element("small", {}, gene.reason)) : status) },
      number(at.x, `${Animal} log2 FC`),
      number(`${animal}_qvalue`, `${Animal} FDR`, fdr),
      number(at.y, "Human log2 FC"),
      number("human_qvalue", "Human FDR", fdr),
      number("agreement", "Human studies that agree", (share, { studies }) => `${Math.round(share * studies)} of ${studies}`),
    ],
    { search: byGene(`${animal}_symbol`, "human_symbol"), hint: GENE_HINT, filters: ["status"] },
  );
}
