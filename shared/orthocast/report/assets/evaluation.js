const { baseline, summary, differences, diseases, thresholds, calibration, verdicts } = DATA;
const PREDICTORS = {
  [baseline]: [`The ${baseline} itself`, COLOUR.animal],
  human_average: ["Human average", COLOUR.typical],
  tissue_average: ["Tissue average", COLOUR.typical],
  fit: ["FIT", COLOUR.specific],
  fit_minimum_error: ["FIT, minimum error", COLOUR.specific],
  ensemble: ["Ensemble", COLOUR.human],
  ensemble_tissue_not_given: ["Ensemble, no tissue", COLOUR.human],
  ensemble_disease_other: ["Ensemble, disease stated", COLOUR.human],
  ensemble_wrong_animal: ["Ensemble, wrong animal", COLOUR.typical],
};
const MEASURES = { r: "r", overlap: "Overlap", specific_r: "Specific r", pathway_r: "Pathway r" };
const nameOf = (predictor) => PREDICTORS[predictor]?.[0] ?? predictor;
const colourOf = (predictor) => PREDICTORS[predictor]?.[1] ?? COLOUR.ink;
const fill = (row) => colourOf(row.predictor);

const named = summary.map((row) => ({ ...row, name: nameOf(row.predictor) }));
for (const [x, label] of Object.entries(MEASURES)) {
  figure(`score-${x}`, (width) => intervals(named, "name", [x, `${x}_low`, `${x}_high`], fill, width, label));
}

table("difference-table", differences, [
  { key: "design", title: "Design" },
  { key: "predictor", title: "Predictor", kind: "key", show: nameOf },
  { key: "over", title: "Over", show: nameOf },
  ...Object.entries(MEASURES).map(([key, title]) => number(key, title, between(key, d3.format("+.3f")))),
], { pageSize: differences.length });

const scored = summary.map((row) => row.predictor);
const main = [baseline, "tissue_average", "fit", "ensemble"].filter((name) => scored.includes(name));
const byDisease = d3.sort(
  d3.groups(diseases, (row) => row.disease).map(([disease, rows]) => ({
    disease,
    ...Object.fromEntries(rows.map((row) => [row.predictor, row.r])),
  })),
  (row) => -row[main.at(-1)],
);

figure(
  "by-disease",
  (width) => {
    const rows = main.flatMap((name) => diseases.filter((row) => row.predictor === name));
    return {
      ...rowsOf(byDisease.map((row) => row.disease), width, "r with the human effect"),
      marks: [
        Plot.gridY(),
        Plot.ruleX([0], { stroke: COLOUR.typical }),
        Plot.dot(rows, { x: "r", y: "disease", fill, r: 5, stroke: COLOUR.paper }),
      ],
    };
  },
  Object.fromEntries(main.map((name) => PREDICTORS[name])),
);

table(
  "disease-table",
  byDisease,
  [{ key: "disease", title: "Disease", kind: "key" }, ...scored.map((name) => number(name, nameOf(name), decimals))],
  { search: byWords("disease"), hint: "Find a disease" },
);

for (const method of ["ensemble", "fit"]) {
  const cells = thresholds.filter((cell) => cell.predictor === method && cell.tp_ratio !== null);
  const at = { x: "fold_change_share", y: "qvalue" };
  const ratio = (cell) => Math.log2(Math.max(cell.tp_ratio, 1e-3));
  const side = (cell) => (ratio(cell) > 0 ? COLOUR.human : COLOUR.animal);
  figure(`grid-${method}`, () => ({
    height: 370,
    marginTop: 4,
    marginLeft: 52,
    marginRight: 0,
    padding: 0.06,
    x: { label: "Top share of genes by fold change", tickFormat: percent, tickSize: 0, labelOffset: 36 },
    y: { label: "q-value threshold", tickFormat: String, tickSize: 0 },
    opacity: { domain: [0, 2], range: [0.05, 0.6], clamp: true },
    marks: [
      Plot.cell(cells, { ...at, fill: side, fillOpacity: (cell) => Math.abs(ratio(cell)) }),
      Plot.text(cells, { ...at, text: (cell) => cell.tp_ratio.toFixed(1), fontSize: 11 }),
    ],
  }));
}

function reliability(bands, domain, observed, marks = []) {
  return {
    height: 320,
    marginTop: 28,
    marginLeft: 46,
    inset: 10,
    grid: true,
    x: { label: "Stated probability", domain, tickFormat: percent, ticks: 5 },
    y: { label: observed, domain, tickFormat: percent, ticks: 5 },
    marks: [
      Plot.line(domain.map((at) => [at, at]), { stroke: COLOUR.typical, strokeDasharray: "4 4" }),
      Plot.dot(bands, { x: "expected", y: "agreeing", r: 5, fill: COLOUR.human }),
      ...marks,
    ],
  };
}

figure("signs", () => {
  const lowest = Math.min(0.5, ...calibration.map((band) => band.agreeing));
  return reliability(calibration, [lowest, 1], "Same sign in the human study");
});

figure("verdicts", () => {
  const bands = d3.groups(verdicts, (pair) => Math.min(9, Math.floor(10 * pair.probability))).map(([, pairs]) => ({
    expected: d3.mean(pairs, (pair) => pair.probability),
    agreeing: d3.mean(pairs, (pair) => pair.useful),
    pairs: pairs.length,
  }));
  const counts = Plot.text(bands, { x: "expected", y: "agreeing", text: "pairs", dy: 14, ...HALO });
  return reliability(bands, [0, 1], "r reached 0.2", [counts]);
});
