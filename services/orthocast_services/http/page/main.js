// Opening a project, with a key if the server wants one.

import { account, json } from "./api.js";
import { byId } from "./dom.js";
import { clearExperiment, listDiseases } from "./experiment.js";
import { clearProblem, showError, showProblem } from "./messages.js";
import { cancel } from "./progress.js";
import { clearResults, listResults } from "./results.js";

const server = await (await fetch("page/server.json")).json();
let lastProject = null;

byId("version").textContent = `Orthocast ${server.version}`;
byId("key-field").hidden = !server.keys;
byId("project").value = new URLSearchParams(location.search).get("project") ?? "default";
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  enter();
};
byId("account").onclick = leave;
if (server.keys) leave();
else enter();

/** What was entered stays, for whoever only brings a new token. */
function leave() {
  cancel();
  clearProblem();
  clearResults();
  account.key = "";
  showWorkspace(false);
  byId("project").focus();
}

function showWorkspace(isShown) {
  byId("sign-in").hidden = isShown;
  byId("workspace").hidden = byId("account").hidden = !isShown;
}

async function enter() {
  const [project, key] = ["project", "key"].map((id) => byId(id).value.trim());
  const refuse = (field, message) => {
    leave();
    showProblem(field, message);
  };
  if (!/^[a-z0-9][\w-]*$/.test(project) || /[A-Z]/.test(project)) {
    return refuse("project", "A project's name has lower-case letters, digits, - and _.");
  }
  if (server.keys && !/^[!-~]+$/.test(key)) return refuse("key", "Paste your key or token, with nothing else.");
  Object.assign(account, { project, key });
  try {
    await json("GET", "/predictions?page_size=1");
  } catch (error) {
    return refuse(error.code === 401 ? "key" : "project", error.message);
  }
  clearProblem();
  byId("key").value = "";
  history.replaceState(null, "", project === "default" ? location.pathname : `?project=${project}`);
  byId("account").textContent = `Project ${project}: ${server.keys ? "sign out" : "change"}`;
  const isReturn = !byId("sign-in").hidden;
  showWorkspace(true);
  if (isReturn) byId("file").focus();
  listResults();
  if (project === lastProject) return;
  lastProject = project;
  clearExperiment();
  listDiseases().catch((error) => showError(error, "file"));
}
