const { comparisons, ranksDiseases } = DATA;

if (ranksDiseases) {
  const experiments = d3.groups(comparisons, (row) => row.experiment);
  experiments.forEach(([, rows], at) => ranking(`ranking-${at}`, rows.slice(0, experiments.length > 1 ? 10 : 40), "name"));
} else {
  ranking("ranking-0", comparisons, "experiment");
  const keys = ["pathway_r", "pathway_r_low", "pathway_r_high"];
  figure("pathway-ranking", (width) => intervals(comparisons, "experiment", keys, COLOUR.human, width, "Agreement, r"));
}

const cohorts = Object.keys(comparisons[0]).filter((key) => key.startsWith("r: "));
table(
  "comparison-table",
  comparisons,
  [
    { key: "experiment", title: "Experiment", kind: "key prose" },
    ...COMPARISON_COLUMNS.slice(ranksDiseases ? 0 : 1),
    ...cohorts.map((key) => number(key, key, decimals)),
  ],
  {
    search: byWords("experiment", "name", "disease"),
    hint: "Find an experiment or a condition",
    filters: ["reading", ...(ranksDiseases ? ["experiment"] : [])],
  },
);
