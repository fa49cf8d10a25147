const { genes, samples, groups, diseases, pathways, cell_types: cellTypes, hasSignal } = DATA;
const SIDES = { [animal]: COLOUR.animal, "predicted human": COLOUR.human };
const NAMED_SAMPLES = 16;

// Pathways and cell types

const scores = (sets) => (width) =>
  shift(
    sets,
    "name",
    { [`${animal}_nes`]: COLOUR.animal, prediction_nes: COLOUR.human },
    width,
    "Score",
    (set, key) => set[key.replace(/nes$/, "qvalue")] < 0.05,
  );

function setTable(id, sets, key, title) {
  const columns = [
    { key: "name", title, kind: "key prose" },
    { key: "status", title: "Changed", show: (status) => (status === "both" ? "in both" : status) },
    number(`${animal}_nes`, `${Animal} score`),
    number(`${animal}_qvalue`, `${Animal} FDR`, fdr),
    number("prediction_nes", "Predicted score"),
    number("prediction_qvalue", "Predicted FDR", fdr),
    { key: "leading_genes", title: "Leading genes", show: (names) => names.split(" ", 4).join(", ") },
  ];
  table(id, sets, columns, { search: byWords("name", key), hint: `Find a ${title.toLowerCase()}`, filters: ["status"], pageSize: 8 });
}

if (pathways) {
  const having = (...statuses) => pathways.filter((set) => statuses.includes(set.status));
  figure("pathways-kept", scores(strongest(having("both"), "prediction_nes", 16)), SIDES);
  figure("pathways-lost", scores(strongest(having(`only in the ${animal}`, "reversed"), `${animal}_nes`, 8)), SIDES);
  figure("pathways-gained", scores(strongest(having("only after translation"), "prediction_nes", 6)), SIDES);
  setTable("pathway-table", pathways, "pathway", "Pathway");
}
if (cellTypes) {
  figure("cell-scores", scores(strongest(cellTypes, "prediction_nes", 24)), SIDES);
  setTable("cell-table", cellTypes, "cell_type", "Cell type");
}

// Genes

const effects = { x: `${animal}_effect`, y: "prediction" };
const [LOW, HIGH] = "low" in genes[0] ? ["low", "high"] : ["fit_low", "fit_high"];
const reach = d3.max(genes, (gene) => Math.max(-gene[LOW], gene[HIGH])) || 1;
const extremes = [...genes.slice(0, 20), ...largest(genes, effects.x, 10)];

figure("scatter", (width) => ({
  ...scatter(
    width,
    [`${Animal} effect`, "Predicted human effect"],
    Plot.dot(genes, Plot.hexbin({ fillOpacity: "count" }, { ...effects, binWidth: 6, fill: COLOUR.human })),
    labels(new Set(extremes), genes, effects, (gene) => gene.human_symbol, 5),
  ),
  opacity: { type: "log", range: [0.3, 1] },
}));

const opposed = genes.filter((gene) => gene.direction === "reversed" && gene[effects.x] * gene.prediction < 0);
const against = strongest(opposed, "prediction", 17);
figure("against", (width) => shift(against, "human_symbol", { [effects.x]: COLOUR.animal, prediction: COLOUR.human }, width, "Effect"), SIDES);

function rangeBar(_, gene) {
  const [from, at, to] = [gene[LOW], gene.prediction, gene[HIGH]].map((value) => 50 + (50 * value) / reach);
  const bar = element(
    "span",
    { className: "interval", style: `color: ${hasSignal ? COLOUR.human : COLOUR.typical}` },
    element("i", { style: `left: ${from}%; width: ${to - from}%` }),
    element("b", { style: `left: ${at}%` }),
  );
  return element("span", {}, [gene[LOW], gene[HIGH]].map(d3.format("+.1f")).join(" to "), bar);
}

function inPatients({ human_symbol }) {
  const seen = DATA.targets?.find((gene) => gene.human_symbol === human_symbol);
  if (!seen || seen.human_log2fc === null) return DATA.targets ? `It has no human consensus in ${DATA.condition}.` : "";
  const agreeing = `${Math.round(seen.agreement * seen.studies)} of ${seen.studies} studies go that way`;
  return `Measured in humans (${DATA.condition}): log2 fold change ${signed(seen.human_log2fc)}, FDR ${fdr(seen.human_qvalue)}; ${agreeing}.
    As a target: ${seen.status}${seen.reason ? ` (${seen.reason})` : ""}.`;
}

async function evidence(gene, place) {
  const { parts, sources } = await PACKED;
  const part = parts[genes.indexOf(gene)];
  const borrowed = d3.range(sources.length).filter((at) => part[`part${at}`]);
  const steps = [
    ...(gene.typical ? [{ name: "typical of the disease", value: gene.typical, section: "typical" }] : []),
    { name: `its change in the ${animal}`, value: part.own },
    ...borrowed.map((at) => ({ name: sources[part[`source${at}`]], value: part[`part${at}`] })),
  ];
  const rest = gene.prediction - d3.sum(steps, (step) => step.value);
  steps.push({ name: "other human responses", value: rest });
  if (Math.abs(rest) < 0.005) steps.at(-2).value += steps.pop().value; // only rounding is left
  const change = gene[`${animal}_log2fc`];
  const drawing = element("figure", {}, element("h3", {}, `What makes the prediction for ${gene.human_symbol}`));
  const facts = [
    `Measured in the ${animal} (${gene[`${animal}_symbol`]}): ${change === null ? "" : `log2 fold change ${signed(change)}, `}effect ${signed(gene[effects.x])}.`,
    inPatients(gene),
    "low" in gene ? "A human response adds its own change of this gene, as far as the whole experiment resembles that response." : "",
  ];
  place.append(drawing, element("div", {}, ...facts.map((fact) => element("p", {}, fact))));
  figure(drawing, (width) => waterfall(steps.map((step) => ({ section: "specific", ...step })), "prediction", width));
}

table(
  "gene-table",
  genes,
  [
    { key: "human_symbol", title: "Human gene", kind: "key" },
    number("prediction", "Predicted effect"),
    number(HIGH, "Range", rangeBar),
    number("p_direction", "Chance humans go this way", percent),
    ...(genes.some((gene) => gene.typical) ? [number("specific", "Specific part")] : []),
    { key: `${animal}_symbol`, title: `${Animal} gene` },
    number(effects.x, `${Animal} effect`),
    number(`${animal}_log2fc`, `${Animal} log2 FC`),
    { key: "direction", title: "Direction", show: (way) => ({ kept: `as in the ${animal}`, reversed: `against the ${animal}` })[way] ?? "" },
    { key: "change", title: "Prominence", show: (change) => (change === "none" ? "" : change) },
    { key: "lineage", title: "Lineage" },
  ],
  {
    search: byGene(`${animal}_symbol`, "human_symbol"),
    hint: GENE_HINT,
    filters: ["direction", "change", "lineage"],
    detail: DATA.hasParts && evidence,
    pageSize: hasSignal ? 15 : 10,
  },
);

if (diseases) {
  ranking("disease-ranking", diseases.slice(0, 40), "name");
  table("disease-table", diseases, COMPARISON_COLUMNS, { search: byWords("name", "disease"), hint: "Find a condition", filters: ["reading"], pageSize: 5 });
}

table("lineage-table", DATA.lineages ?? [], [
  { key: "lineage", title: "Lineage", kind: "key" },
  number("genes", "Genes", whole),
  number(effects.x, Animal),
  number("prediction", "Predicted"),
  { key: "strongest", title: "Largest predictions", kind: "prose" },
]);

// Samples

function components(width) {
  const at = { x: "pc1", y: "pc2" };
  const flagged = samples.filter((sample) => sample.flag);
  const named = samples.length > NAMED_SAMPLES ? flagged : d3.union(flagged, samples);
  const short = shortNames(samples.map(({ sample }) => sample), 12);
  const axis = (key, name) => ({
    label: `${key}_share` in samples[0] ? `${name}, ${percent(samples[0][`${key}_share`])} of the variance` : name,
    ticks: 5,
  });
  const fill = ({ side }) => (side === "case" ? COLOUR.bad : COLOUR.human);
  return {
    height: 300,
    marginTop: 26,
    inset: 30,
    x: axis("pc1", "PC 1"),
    y: axis("pc2", "PC 2"),
    marks: [
      Plot.frame({ stroke: COLOUR.rule }),
      Plot.dot(samples, { ...at, r: 5, fill, fillOpacity: 0.8, stroke: COLOUR.paper, title: "sample" }),
      Plot.dot(flagged, { ...at, r: 8, stroke: COLOUR.ink }),
      labels(named, samples, at, ({ sample }) => short.get(sample), 8),
    ],
  };
}

if (groups.length) {
  for (const sample of samples) Object.assign(sample, { side: sample.group, group: groups[sample.group === "case" ? 0 : 1] });
  const worst = d3.sort(samples, (sample) => !sample.flag, (sample) => sample.distance_other / sample.distance_own);
  const sides = { distance_own: COLOUR.specific, distance_other: COLOUR.typical };
  figure("components", components, { [groups[0]]: COLOUR.bad, [groups[1]]: COLOUR.human });
  figure("distances", (width) => shift(worst.slice(0, ROWS), "sample", sides, width, "Distance"), {
    "from its own group": COLOUR.specific,
    "from the other": COLOUR.typical,
  });
  const columns = [
    { key: "sample", title: "Sample", kind: "key prose" },
    { key: "group", title: "Group" },
    { key: "flag", title: "Flag", show: (flag) => (flag === "nearer" ? "nearer the other group" : flag) },
    number("distance_own", "From its own group", decimals),
    number("distance_other", "From the other", decimals),
  ];
  table("sample-table", worst, columns, { search: byWords("sample", "group"), hint: "Find a sample" });
}

table("account-table", DATA.account, [
  number("rows", "Rows", whole),
  { key: "outcome", title: "Outcome", kind: "prose" },
  { key: "examples", title: "For example", kind: "prose" },
]);
