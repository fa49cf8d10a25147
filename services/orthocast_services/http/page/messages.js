// The server's notes and errors, in the words of this page and beside the field they concern.

import { byId, make } from "./dom.js";

// What `columns` can name.
export const ROLES = {
  gene: "Gene column",
  log2fc: "Log2 fold change column",
  fold_change: "Linear fold change column",
  stat: "Test statistic column",
  pvalue: "P-value column",
  qvalue: "Adjusted p-value column",
  comparison: "Comparison or cell type",
  sheet: "Worksheet",
  layout: "Layout",
  strand: "Strand",
  sample: "Animal column of the cells",
  cell_type: "Cell type column of the cells",
  layer: "Layer of counts",
};

// An option → its field, and what the page calls it.
const OPTIONS = {
  samples: ["samples", "Sample sheet"],
  platform: ["platform", "Probe annotation"],
  species: ["species", "Species"],
  scale: ["scale", "Kind of values"],
  columns: ["role-gene", "Change how it is read"],
  case: ["groups", "Case"],
  control: ["groups", "Control"],
  group: ["group", "Group the samples by"],
  covariates: ["covariates", "Adjust for"],
  flip: ["flip", "Direction"],
  tissue: ["tissue", "Tissue"],
  disease: ["disease", "Disease"],
};

// For an error that mentions no option.
const FIELDS = [
  [/SHEET_MISMATCH|NOT_A_SHEET|REPEATED_SAMPLE/, "samples"],
  [/COVARIATE|CONFOUND/, "covariates"],
  [/SAMPLE|GROUP|CONTRAST|REPLICATE/, "groups"],
  [/TISSUE/, "tissue"],
  [/DISEASE/, "disease"],
];

const OWN_WORDS = {
  SAME_FILE_NAME: "Several of these files have the same name. Drop the folder that holds them all.",
};

const MENTION = /`(\w+)(?:=([^`]+))?`/g;
const isPlaceholder = (value) => /^(HEADER|COLUMN|NAME)$/.test(value);

/** The `field` that a mention such as `columns=sheet=Liver` means, its `name` and any `value`. */
function meaning([, option, value = ""]) {
  const [role, ...rest] = value.split("=");
  if (option === "columns" && Object.hasOwn(ROLES, role)) {
    return { field: `role-${role}`, name: ROLES[role], value: rest.join("=") };
  }
  if (Object.hasOwn(OPTIONS, option)) return { field: OPTIONS[option][0], name: OPTIONS[option][1], value };
}

/** Nodes in which each option is a button that goes to its field, and sets any value. */
export function worded(message) {
  const nodes = [];
  let end = 0;
  for (const mention of message.matchAll(MENTION)) {
    const meant = meaning(mention);
    nodes.push(message.slice(end, mention.index), meant ? link(meant) : mention[0].slice(1, -1));
    end = mention.index + mention[0].length;
  }
  return [...nodes, message.slice(end)];
}

function link({ field, name, value }) {
  const sets = value && !isPlaceholder(value);
  const onclick = () => {
    const control = reveal(byId(field));
    control.focus();
    if (sets) set(control, value);
  };
  return make("button", { type: "button", className: "link", onclick }, sets ? `${name}: ${value}` : name);
}

export function set(control, value) {
  control.value = value;
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

function reveal(control) {
  control.closest("details")?.setAttribute("open", "");
  return control;
}

/** Beside the field that the error names, if that is on show, and else beside `fallback`. */
export function showError(error, fallback) {
  const named = [...error.message.matchAll(MENTION)].map((mention) => meaning(mention)?.field);
  const implied = FIELDS.filter(([reasons]) => reasons.test(error.reason)).map(([, field]) => field);
  // A reading option is one way out among others; the cause is in the file.
  const isOnShow = (field) => field && !byId(field).closest("[hidden], #reading-options");
  const field = [...implied, ...named].find(isOnShow);
  showProblem(field ?? fallback, OWN_WORDS[error.reason] ?? error.message);
}

export function showProblem(field, message) {
  clearProblem();
  const control = reveal(byId(field));
  const problem = make("p", { id: "problem", className: "error" }, ...worded(message));
  problem.setAttribute("role", "alert");
  control.closest(".field").append(problem);
  control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", `problem ${control.getAttribute("aria-describedby") ?? ""}`);
  control.focus();
  problem.scrollIntoView({ block: "nearest" });
}

export function clearProblem() {
  byId("problem")?.remove();
  const control = document.querySelector("[aria-invalid]");
  control?.removeAttribute("aria-invalid");
  control?.setAttribute("aria-describedby", control.getAttribute("aria-describedby").replace("problem ", ""));
}
