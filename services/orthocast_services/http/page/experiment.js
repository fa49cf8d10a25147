// The form: reading the files, which stores nothing, and then translating them.

import { call, form, json } from "./api.js";
import { byId, counted, make } from "./dom.js";
import { choose, chosen, watchFiles } from "./files.js";
import { contrast, forgetGroups, showGroups } from "./groups.js";
import { ROLES, clearProblem, set, showError, showProblem, worded } from "./messages.js";
import { cancel, withProgress } from "./progress.js";
import { listResults, showResult } from "./results.js";

const DEMO = "simulated_colitis.tsv";
const SUGGESTIONS = { layout: ["matrix"], strand: ["unstranded", "forward", "reverse"] };
const QUESTIONS = {
  sheet: "Which worksheet should be read?",
  sample: "Which column names each cell's animal?",
  comparison: "Which comparison or cell type should be read?",
};

let isMatrix = false;
let latest = null; // the reading that is still wanted
let lastNames = "";

const role = (name) => byId(`role-${name}`);

for (const [name, label] of Object.entries(ROLES)) {
  const id = `role-${name}`;
  const options = SUGGESTIONS[name]?.map((value) => new Option(value));
  const control = options ? make("select", { id }, new Option("Detect it", ""), ...options) : make("input", { id });
  byId("roles").append(make("div", { className: "field" }, make("label", { htmlFor: id }, label), control));
}
watchFiles((field) => {
  if (field === "file") startAfresh();
  read();
});
byId("reading-options").onchange = byId("again").onclick = read;
byId("comparison").onchange = byId("details").onchange = clearProblem;
byId("experiment").onsubmit = (event) => {
  event.preventDefault();
  // Enter in a reading option changes that, and starts nothing else.
  if (!byId("reading-options").contains(document.activeElement)) translate();
};
byId("demo").onclick = async () => {
  const fetching = async ({ signal }) => (await fetch(`page/${DEMO}`, { signal })).blob();
  const content = await withProgress("Simulating an experiment", fetching).catch((error) => showError(error, "file"));
  if (!content) return;
  clearExperiment();
  choose("file", [new File([content], DEMO)]);
  byId("title").value = "Simulated mouse colitis";
  byId("tissue").value = "colon";
  read();
};

export function clearExperiment() {
  for (const field of Object.keys(chosen)) choose(field, []);
  startAfresh();
  showReading(null);
}

/** What was said of other data must not pass for this. A corrected file keeps it all. */
function startAfresh() {
  const names = chosen.file.map((file) => file.name).join();
  if (names === lastNames && names) return;
  const isFirst = !lastNames && !byId("title").value;
  lastNames = names;
  if (!isFirst) byId("experiment").reset();
  byId("questions").replaceChildren();
  byId("title").value = names.split(/[/,]/)[0].replace(/(?<=.)\.[a-z]\w{1,6}(\.gz)?$/i, "");
  forgetGroups();
}

export async function listDiseases() {
  const first = [new Option("Not stated", ""), new Option("A disease that is not listed", "other")];
  byId("disease").replaceChildren(...first);
  const { rows } = await json("POST", ":atlas", { body: new URLSearchParams() });
  const diseases = rows.filter((row) => row.design === "disease");
  const option = ({ disease, synonyms, tissue }) => {
    const isAbbreviated = disease.length <= 4 && synonyms;
    const words = isAbbreviated ? `${disease.toUpperCase()}, ${synonyms.split(",")[0]}` : disease.replaceAll("_", " ");
    return new Option(`${words[0].toUpperCase()}${words.slice(1)} (${tissue})`, disease);
  };
  byId("disease").append(...diseases.map(option));
  byId("tissues").replaceChildren(...[...new Set(diseases.map((row) => row.tissue))].sort().map((each) => new Option(each)));
}

function readingFields() {
  const named = Object.keys(ROLES).filter((name) => role(name).value.trim());
  return [
    ...Object.entries(chosen).flatMap(([field, files]) => files.map((file) => [field, file])),
    ...named.map((name) => ["columns", `${name}=${role(name).value}`]),
    ...["species", "scale"].map((name) => [name, byId(name).value]),
  ];
}

async function read() {
  const mine = (latest = Symbol());
  cancel();
  clearProblem();
  showReading(null);
  if (!chosen.file.length) return;
  const body = form(readingFields());
  try {
    const account = await withProgress("Reading your data", (how) => json("POST", ":validate", { body, ...how }));
    if (mine !== latest) return;
    showReading(account);
    byId("again").hidden = Boolean(account);
  } catch (error) {
    byId("again").hidden = error.code === 400; // the same file would get the same answer
    fail(error, "file");
  }
}

function fail(error, field) {
  if (Object.keys(error.choices ?? {}).length) ask(error);
  else showError(error, field);
}

function showReading(account) {
  byId("again").hidden = true;
  byId("comparison").hidden = byId("details").hidden = !account;
  if (!account) return byId("reading").replaceChildren();
  const { samples, notes, warnings, rows } = account;
  isMatrix = Boolean(samples);
  byId("matrix").hidden = !isMatrix;
  byId("table").hidden = isMatrix;
  if (isMatrix) showGroups(samples);
  const doubts = new Set(warnings.map((warning) => warning.message));
  const item = (note) =>
    doubts.has(note)
      ? make("li", { className: "warning" }, make("b", {}, "Check: "), ...worded(note))
      : make("li", {}, ...worded(note));
  const what = isMatrix ? counted(samples.names.length, "sample") : "a table of results";
  byId("reading").replaceChildren(
    make("h3", {}, `Read as ${what}, with ${counted(rows.length, "row")}`),
    // The comparison is chosen in the next step.
    make("ul", {}, ...notes.filter((note) => !/^(No contrast was given|Contrast: )/.test(note) || doubts.has(note)).map(item)),
  );
}

/** The question stays once it is answered, so that another answer is one click away. */
function ask({ choices, message }) {
  const [name] = Object.keys(Object.values(choices)[0]);
  const id = `question-${name}`;
  const select = make("select", { id }, new Option("Choose one", ""), ...Object.keys(choices).map((each) => new Option(each, each)));
  const question = QUESTIONS[name] ?? `${ROLES[name]}: which should be read?`;
  const cause = make("p", { className: "hint", id: `${id}-hint` }, ...worded(message.replace(/(; choose one|\. Choose one|\. Say which).*/, ".")));
  const field = make("div", { className: "field question" }, make("label", { htmlFor: id }, question), select, cause);
  select.setAttribute("aria-describedby", cause.id);
  select.onchange = () => {
    for (let later; (later = field.nextElementSibling); later.remove()) role(later.dataset.role).value = "";
    set(role(name), choices[select.value]?.[name] ?? "");
  };
  field.dataset.role = name;
  byId(id)?.closest(".field").remove();
  byId("questions").append(field);
  select.focus();
}

async function translate() {
  if (byId("details").hidden) return;
  clearProblem();
  const entered = new FormData(byId("experiment"));
  const compared = isMatrix ? contrast() : { fields: [["flip", entered.get("flip")]], words: tableWords(entered) };
  if (!compared) return showProblem("groups", "Mark which samples are the cases, and which the controls.");
  const title = entered.get("title").trim() || "Experiment";
  const labels = Object.entries({ title, comparison: compared.words }).filter(([, text]) => text);
  const body = form([
    ...readingFields(),
    ...compared.fields,
    ...["tissue", "disease"].map((name) => [name, entered.get(name).trim()]),
    ["title", title],
    ...labels.map(([key, text]) => ["labels", `${key}=${[...text].slice(0, 256).join("")}`]),
  ]);
  try {
    const translating = (how) => call("POST", ":translate", { body, accept: "text/html", ...how });
    const answer = await withProgress("Predicting, and writing the report", translating);
    if (!answer) return;
    await showResult(answer.name, title, answer.blob);
    listResults();
  } catch (error) {
    fail(error, "translate");
  }
}

function tableWords(entered) {
  const answers = [...byId("questions").querySelectorAll("select")].map((select) => select.value);
  return [...answers, entered.get("flip") && "reversed"].filter(Boolean).join(", ");
}
