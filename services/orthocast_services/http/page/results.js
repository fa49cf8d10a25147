// A result's report and downloads, and the project's earlier results.

import { call, json } from "./api.js";
import { byId, make } from "./dom.js";
import { clearProblem, showError } from "./messages.js";
import { withProgress } from "./progress.js";

const TABLE_TYPES = {
  tsv: "text/tab-separated-values",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};
const AT_A_TIME = 10;

let shown = null;
let unlisted = [];

byId("older").onclick = () => listMore()[0].querySelector("button").focus();
for (const button of document.querySelectorAll("[data-saves]")) button.onclick = () => save(button.dataset.saves);

export function clearResults() {
  byId("result").hidden = true;
  byId("report")?.remove();
  for (const id of ["history", "result-heading"]) byId(id).replaceChildren();
  byId("older").hidden = true;
  shown = null;
}

/** Without a `report`, only its table is offered. */
export async function showResult(name, title, report) {
  const text = await report?.text();
  shown = { name, title, report };
  byId("result-heading").textContent = title;
  byId("report")?.remove();
  document.querySelector("[data-saves=html]").hidden = !report;
  byId("result").hidden = false;
  if (report) {
    const frame = make("iframe", { id: "report", title: `Report: ${title}`, src: "page/frame.html" });
    frame.sandbox = "allow-scripts allow-downloads allow-popups allow-modals";
    frame.addEventListener("load", () => frame.contentWindow.postMessage(text, "*"), { once: true });
    byId("result").append(frame);
  }
  byId("result-heading").focus({ preventScroll: true });
  byId("result").scrollIntoView();
}

async function save(suffix) {
  const { name, title, report } = shown;
  const reading = async (how) => (await call("GET", `${name}:read`, { accept: TABLE_TYPES[suffix], ...how })).blob;
  clearProblem();
  try {
    const content = suffix === "html" ? report : await withProgress("Preparing the table", reading);
    if (!content) return;
    // Under its own type, a report could be opened as a page of this server.
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    make("a", { href, download: `${title.replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 60)}_human.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    showError(error, "downloads");
  }
}

export async function listResults() {
  const found = [];
  try {
    let token = "";
    do {
      const page = await json("GET", `/predictions?${new URLSearchParams({ page_size: 1000, page_token: token })}`);
      found.push(...page.artifacts);
      token = page.next_page_token;
    } while (token);
  } catch (error) {
    return showError(error, "history");
  }
  unlisted = found.sort((a, b) => new Date(b.create_time) - new Date(a.create_time));
  byId("history").replaceChildren(...(found.length ? [] : [make("li", { className: "hint" }, "None yet.")]));
  listMore();
}

function listMore() {
  const items = unlisted.splice(0, AT_A_TIME).map(item);
  byId("history").append(...items);
  byId("older").hidden = !unlisted.length;
  return items;
}

function item({ name, labels, create_time, provenance }) {
  const { title = `Prediction ${name.split("/").at(-1).slice(0, 8)}`, comparison, ...others } = labels;
  const { tissue, disease } = provenance.parameters;
  const facts = [
    comparison,
    ...[tissue, disease === "other" ? "a disease" : disease].map((fact) => fact?.replaceAll("_", " ")),
    ...Object.entries(others).map(([key, value]) => `${key}: ${value}`),
  ];
  const when = new Date(create_time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return make(
    "li",
    {},
    make("button", { type: "button", className: "link", onclick: () => reopen(name, title) }, title),
    make("span", {}, facts.filter(Boolean).join(" · ")),
    make("time", { dateTime: create_time }, when),
  );
}

async function reopen(name, title) {
  const body = new Blob([JSON.stringify({ stored_prediction: name })], { type: "application/json" });
  const rendering = ({ signal }) => call("POST", ":render_report", { body, accept: "text/html", signal });
  clearProblem();
  try {
    const answer = await withProgress("Writing the report", rendering);
    if (answer) await showResult(name, title, answer.blob);
  } catch (error) {
    if (error.reason !== "NO_EFFECTS") return showError(error, "history");
    await showResult(name, title, null);
    showError(error, "downloads");
  }
}
