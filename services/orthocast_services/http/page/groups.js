// Which samples are cases and which controls. Only the prefixes d_ and c_ are taken unasked.

import { byId, counted, listed, make } from "./dom.js";

const FEWEST = 3;
const SIDES = { case: "case", control: "control", "": "leave out" };
// What may tell an animal from the rest of its group: a last number, or else a last word.
const ENDINGS = [/[\s._-]*(rep(licate)?)?[\s._-]*\d+$/i, /[\s._-][^\s._-]+$/];

let samples = { names: [], columns: {} };
let groupings = []; // each has a `label`, each sample's level in `levels`, and any `column` it is
let sides = new Map(); // by sample

const grouping = () => groupings[byId("group").selectedIndex];
const on = (side) => samples.names.filter((name) => sides.get(name) === side);

byId("group").onchange = drawRows;

export function forgetGroups() {
  sides = new Map();
  groupings = [];
  byId("covariates").replaceChildren();
}

/** What was picked stays, as far as the samples and their columns do. */
export function showGroups(described) {
  const isSame = JSON.stringify(described.columns) === JSON.stringify(samples.columns);
  const earlier = isSame || grouping()?.column ? grouping()?.label : null;
  samples = described;
  const { names, columns } = samples;
  const stems = ENDINGS.map((ending) => ({ levels: names.map((name) => name.replace(ending, "") || name) }));
  groupings = [
    ...Object.entries(columns).map(([column, levels]) => ({ label: column, column, levels })),
    { label: "The start of their names", ...(stems.find(canCompare) ?? stems[0]) },
  ].filter(({ levels }) => new Set(levels).size > 1 && new Set(levels).size < names.length);
  groupings.push({ label: "Each sample by itself", levels: names });
  if (!on("case").length && !on("control").length) sides = byPrefix(names);

  byId("group").replaceChildren(...groupings.map(({ label }) => new Option(label)));
  const isLikely = ({ label }) => /group|condition|treat|genotype|disease|diagnosis/i.test(label);
  const wishes = [({ label }) => label === earlier, (each) => canCompare(each) && isLikely(each), canCompare];
  const found = wishes.map((wish) => groupings.findIndex(wish)).find((at) => at >= 0);
  byId("group").selectedIndex = found ?? groupings.length - 1;
  drawCovariates();
  drawRows();
}

function byPrefix(names) {
  const prefixed = (start, side) => names.filter((name) => start.test(name)).map((name) => [name, side]);
  const found = [prefixed(/^d_/i, "case"), prefixed(/^c_/i, "control")];
  return new Map(found.every((side) => side.length) ? found.flat() : []);
}

/** Level → its samples. */
function membersOf({ levels }) {
  return Map.groupBy(samples.names, (_, at) => levels[at]);
}

function canCompare(each) {
  return [...membersOf(each).values()].filter((group) => group.length >= FEWEST).length > 1;
}

function drawRows() {
  const rows = [...membersOf(grouping())].map(([level, members], at) => {
    const name = level || "(none)";
    const side = members.every((each) => sides.get(each) === sides.get(members[0])) && sides.get(members[0]);
    const assign = (value) => members.forEach((each) => sides.set(each, value));
    assign(side || ""); // what is compared is always what is shown
    const buttons = Object.entries(SIDES).map(([value, word]) => {
      const radio = make("input", { type: "radio", name: `side-${at}`, checked: value === (side || "") });
      radio.setAttribute("aria-label", `${name}: ${word}`);
      radio.onchange = () => {
        assign(value);
        tally();
      };
      return make("td", {}, make("label", {}, radio));
    });
    const isItself = members.length === 1 && members[0] === level;
    const about = isItself ? "" : make("small", {}, `${counted(members.length, "sample")}: ${listed(members, 4)}`);
    return make("tr", {}, make("th", { scope: "row" }, name, about), ...buttons);
  });
  byId("groups").querySelector("tbody").replaceChildren(...rows);
  tally();
}

function tally() {
  const [cases, controls] = [on("case").length, on("control").length];
  byId("tally").textContent =
    `${counted(cases, "case")} against ${counted(controls, "control")}. ` +
    (Math.min(cases, controls) < FEWEST ? `Each side needs at least ${FEWEST}.` : "A positive effect is higher in the cases.");
}

const covariates = () => [...byId("covariates").querySelectorAll(":checked")].map((box) => box.value);

function drawCovariates() {
  const earlier = covariates();
  const isUseful = (cells) => new Set(cells).size < cells.length || cells.every((cell) => !isNaN(cell));
  const columns = Object.keys(samples.columns).filter((column) => isUseful(samples.columns[column]));
  const box = (value) => make("input", { type: "checkbox", value, checked: earlier.includes(value) });
  byId("covariates").replaceChildren(...columns.map((column) => make("label", {}, box(column), column)));
  byId("adjusting").hidden = !columns.length;
}

/** The comparison's `fields` and its `words`, or nothing until both sides have samples. */
export function contrast() {
  if (!on("case").length || !on("control").length) return null;
  const members = membersOf(grouping());
  const levelsOn = (side) => [...members.keys()].filter((level) => sides.get(members.get(level)[0]) === side);
  const [cases, controls] = [levelsOn("case"), levelsOn("control")];
  // By its levels where it can be, so that the report has the groups' names.
  const column = ![...cases, ...controls].includes("") && grouping().column;
  const fields = [
    ["group", column],
    ...(column ? cases : on("case")).map((name) => ["case", name]),
    ...(column ? controls : on("control")).map((name) => ["control", name]),
    ...covariates().map((name) => ["covariates", name]),
  ];
  return { fields, words: `${listed(cases, 3)} against ${listed(controls, 3)}` };
}
