// The places where files are dropped or chosen.

import { byId, counted, listed } from "./dom.js";

// What a pipeline leaves in its folder that holds no counts, and may be huge.
const NOT_COUNTS = /\.(bam|bai|cram|cloupe|f(ast)?q(\.gz)?)$|\/(aux_info|analysis|SC_RNA_COUNTER_CS)\/|\/molecule_info\.h5$/;

/** By the name of their field in a form. A file of a folder has its path as its name. */
export const chosen = { file: [], samples: [], platform: [] };

export function choose(field, files) {
  const zone = byId(field);
  chosen[field] = field === "file" ? files : files.slice(0, 1);
  const names = chosen[field].map((file) => file.name);
  const count = names.length > 1 ? `${counted(names.length, "file")}: ` : "";
  zone.querySelector(".chosen").textContent = count + listed(names, 4);
  zone.querySelector("[data-clears]")?.toggleAttribute("hidden", !names.length);
}

/** `onChoice` gets the field. A file that is dropped anywhere else is the data. */
export function watchFiles(onChoice) {
  const take = (field, files) => {
    // Two files are too few to be samples, so they are the data and its sheet.
    if (field === "file" && files.length === 2) {
      const [sheet, data] = files.toSorted((a, b) => a.size - b.size);
      choose("samples", [sheet]);
      choose("file", [data]);
    } else choose(field, files);
    onChoice(field);
  };
  for (const field of Object.keys(chosen)) {
    const zone = byId(field);
    for (const button of zone.querySelectorAll("[data-picks]")) {
      const input = byId(button.dataset.picks);
      button.onclick = () => input.click();
      input.onchange = (event) => {
        event.stopPropagation();
        const files = [...input.files].flatMap((file) => under(file.webkitRelativePath, file));
        input.value = ""; // so that a corrected file can be chosen again
        if (files.length) take(field, files);
      };
    }
    zone.querySelector("[data-clears]")?.addEventListener("click", () => {
      zone.focus();
      take(field, []);
    });
  }

  const zoneOf = (event) => event.target.closest?.(".drop") ?? byId("file");
  const highlight = (zone) => {
    for (const field of Object.keys(chosen)) byId(field).classList.toggle("over", byId(field) === zone);
  };
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragleave = () => highlight(null);
  document.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(zoneOf(event));
  };
  document.ondrop = async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault(); // or the browser would leave the page to show the file
    highlight(null);
    if (byId("workspace").hidden) return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const files = (await Promise.all(items.map(filesOf))).flat();
    if (files.length) take(zoneOf(event).id, files);
  };
}

function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile()];
}

async function filesUnder(entry) {
  if (entry.isFile) return under(entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends)));
  const reader = entry.createReader();
  const entries = [];
  for (let more; (more = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    entries.push(...more);
  }
  return (await Promise.all(entries.map(filesUnder))).flat();
}

function under(path, file) {
  if (!path) return [file];
  return NOT_COUNTS.test(path) ? [] : [new File([file], path)];
}
