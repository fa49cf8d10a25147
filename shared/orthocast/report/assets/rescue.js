const { drugs, pathways, genes } = DATA;
const TREATED = { key: "treated", title: "Treatment", kind: "key" };
const KINDS = { rescue: COLOUR.animal, human_rescue: COLOUR.human };

const rescues = drugs.flatMap((drug) =>
  Object.entries(KINDS)
    .filter(([key]) => (drug[`${key}_low`] ?? null) !== null)
    .map(([key, fill]) => ({
      name: key === "rescue" ? drug.treated : `${drug.treated}, on the human genes`,
      value: drug[key],
      low: drug[`${key}_low`],
      high: drug[`${key}_high`],
      fill,
    })),
);
figure("rescues", (width) => {
  const axis = { tickFormat: percent, domain: d3.extent([0, 1, ...rescues.flatMap(({ low, high }) => [low, high])]) };
  return intervals(rescues, "name", ["value", "low", "high"], "fill", width, "Rescue", percent, axis);
});

table("drug-table", drugs, [
  TREATED,
  number("rescue", "Rescue", between("rescue", percent)),
  number("human_rescue", "On the human genes", between("human_rescue", percent)),
  ...["undone", "partly_undone", "left", "new"].map((fate) => number(`genes_${fate}`, `Genes ${fate.replace("_", " ")}`, whole)),
]);

drugs.forEach(({ treated }, at) => {
  const changed = pathways.filter((set) => set.treated === treated && set.status).slice(0, 16);
  const sides = { disease_nes: COLOUR.bad, remaining_nes: COLOUR.specific };
  const isSure = (set, key) => set[key.replace(/nes$/, "qvalue")] < 0.05;
  figure(
    `pathways-${at}`,
    (width) => shift(d3.sort(changed, (set) => -set.disease_nes), "name", sides, width, "Score; 0 is healthy", isSure),
    { untreated: COLOUR.bad, treated: COLOUR.specific },
  );
});

const contrasts = (measure) =>
  Object.entries({ disease: "Disease", drug: "Drug", remaining: "Remaining" }).flatMap(([key, title]) => [
    number(`${key}_${measure}`, title),
    number(`${key}_qvalue`, `${title} FDR`, fdr),
  ]);
const FATE = [{ ...TREATED, kind: "" }, { key: "status", title: "Status" }];
const filters = ["treated", "status"];

table(
  "pathway-table",
  pathways,
  [{ key: "name", title: "Pathway", kind: "key prose" }, ...FATE, number("rescue", "Rescue", between("rescue", percent)), ...contrasts("nes")],
  { search: byWords("name", "pathway"), hint: "Find a pathway", filters },
);
table("gene-table", genes, [{ key: "symbol", title: `${Animal} gene`, kind: "key" }, ...FATE, ...contrasts("log2fc")], {
  search: byGene("symbol"),
  hint: GENE_HINT,
  filters,
});
