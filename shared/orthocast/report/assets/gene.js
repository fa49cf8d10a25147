const { rows, parts, patients, lines, pairs } = DATA;
const value = Object.fromEntries(rows.map((row) => [row.item, row.value]));

figure("waterfall", (width) => waterfall(parts, "prediction" in value ? "prediction" : "typical", width));

figure("conditions", (width) => {
  const fill = ({ low, high }) => (low * high > 0 ? COLOUR.human : COLOUR.typical);
  return intervals(patients, "name", ["log2fc", "low", "high"], fill, width, "log2 fold change", signed);
});

figure("bootstrap", (width) => {
  const here = "prediction" in value ? [{ animal_effect: value[`${animal}_effect`], human_effect: value.prediction }] : [];
  const [x1, x2] = d3.extent([-3, 3, ...[...pairs, ...here].map((pair) => 1.1 * pair.animal_effect)]);
  const through = { x1, x2, y1: ([a, b]) => a + b * x1, y2: ([a, b]) => a + b * x2 };
  const at = { x: "animal_effect", y: "human_effect" };
  return scatter(
    width,
    ["Animal effect", "Human effect"],
    Plot.link(lines, { ...through, stroke: COLOUR.typical, strokeOpacity: 0.18 }),
    Plot.link(lines.length ? [[value.intercept, value.slope]] : [], { ...through, stroke: COLOUR.ink, strokeWidth: 2 }),
    Plot.dot(pairs, { ...at, r: 4, fill: COLOUR.human, title: (pair) => `${pair.disease}\n${pair.animal}\n${pair.human}` }),
    Plot.dot(here, { ...at, r: 6, fill: COLOUR.animal, stroke: COLOUR.paper }),
    labels(here, [...pairs, ...here], at, () => `this prediction, ${signed(value.prediction)}`, 7),
  );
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
  { search: byWords("disease", "animal", "human"), hint: "Find a training pair" },
);

table(
  "number-table",
  rows,
  [
    { key: "section", title: "Section" },
    { key: "item", title: "Item", kind: "key prose" },
    number("value", "Value", d3.format(".3~f")),
    { key: "meaning", title: "Meaning", kind: "prose" },
  ],
  { pageSize: rows.length },
);
