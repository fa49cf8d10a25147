const { rows, animal, lines, pairs } = DATA;
const value = Object.fromEntries(rows.map((row) => [row.item, row.value]));

figure("waterfall", (width) => {
  let total = 0;
  const steps = rows
    .filter(({ section }) => section === "typical" || section === "specific")
    .map((row) => ({ ...row, name: row.item.replaceAll("_", " "), from: total, to: (total += row.value) }));
  const sum = "prediction" in value ? "prediction" : "typical";
  steps.push({ name: sum, section: "human", from: 0, to: total, value: total });
  const fill = (step) => COLOUR[step.section];
  const end = (step) => Math.max(step.from, step.to);
  return {
    ...rowsOf(steps.map((step) => step.name), width, "Predicted human effect"),
    height: 30 * steps.length + 48,
    marginRight: 48,
    marks: [
      Plot.barX(steps, { y: "name", x1: "from", x2: "to", fill, title: "meaning" }),
      Plot.text(steps, { y: "name", x: end, text: (step) => signed(step.value), textAnchor: "start", dx: 5, ...HALO }),
      Plot.ruleX([0]),
    ],
  };
});

figure("bootstrap", (width) => {
  const here = `${animal}_effect` in value ? [{ ...value, animal_effect: value[`${animal}_effect`] }] : [];
  const [x1, x2] = d3.extent([-3, 3, ...[...pairs, ...here].map((pair) => 1.1 * pair.animal_effect)]);
  const through = { x1, x2, y1: ([a, b]) => a + b * x1, y2: ([a, b]) => a + b * x2 };
  const title = (pair) => `${pair.disease}\n${pair.animal}\n${pair.human}`;
  const fit = { x: "animal_effect", y: "fit_prediction" };
  return {
    height: Math.min(440, width),
    marginTop: 28,
    inset: 10,
    x: { label: "Animal effect" },
    y: { label: "Human effect" },
    marks: [
      Plot.ruleX([0], { stroke: COLOUR.rule }),
      Plot.ruleY([0], { stroke: COLOUR.rule }),
      Plot.link(lines, { ...through, stroke: COLOUR.typical, strokeOpacity: 0.18 }),
      Plot.link([[value.intercept, value.slope]], { ...through, stroke: COLOUR.ink, strokeWidth: 2 }),
      Plot.dot(pairs, { x: "animal_effect", y: "human_effect", r: 4, fill: COLOUR.human, stroke: "white", title }),
      Plot.ruleX(here, { x: fit.x, stroke: COLOUR.animal, strokeDasharray: "4 4" }),
      Plot.dot(here, { ...fit, r: 6, fill: COLOUR.animal, stroke: "white" }),
      Plot.text(here, { x: fit.x, frameAnchor: "top", dy: -14, text: () => "this experiment", ...HALO, fill: COLOUR.animal }),
    ],
  };
});

table(
  "pair-table",
  pairs,
  [
    { key: "disease", title: "Disease", kind: "key" },
    number("animal_effect", "Animal effect"),
    number("human_effect", "Human effect"),
    { key: "animal", title: "Animal study" },
    { key: "human", title: "Human study" },
  ],
  { search: "Search the training pairs", pageSize: 10 },
);

table("number-table", rows, [
  { key: "section", title: "Section" },
  { key: "item", title: "Item", kind: "key" },
  number("value", "Value", d3.format(".3~f")),
  { key: "meaning", title: "Meaning", kind: "prose" },
]);
