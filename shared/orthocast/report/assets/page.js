// What every report shares: its data, its colours, and saving a file.
"use strict";

const DATA = revived(JSON.parse(document.getElementById("data").textContent));
const COLOUR = Object.fromEntries(
  ["paper", "ink", "rule", "animal", "human", "typical", "specific", "bad"].map((name) => [name, `var(--${name})`]),
);

const signed = d3.format("+.2f");
const decimals = d3.format(".2f");
const percent = d3.format(".0%");
const whole = d3.format(",");
const fdr = (q) => (q < 0.001 ? "<0.001" : q.toFixed(3));
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const largest = (rows, key, count) => d3.sort(rows, (row) => -Math.abs(row[key])).slice(0, count);

// Tables arrive by column, and become lists of rows.
function revived(data) {
  for (const [name, value] of Object.entries(data)) {
    if (!value?.columns) continue;
    const rows = (data[name] = []);
    for (const [key, column] of Object.entries(value.columns)) {
      const cells = column.codes?.map((code) => column.levels[code] ?? null) ?? column;
      cells.forEach((cell, at) => ((rows[at] ??= {})[key] = cell));
    }
  }
  return data;
}

// The data that the first view does without.
async function unpacked() {
  const bytes = Uint8Array.from(atob(DATA.packed), (letter) => letter.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return revived(await new Response(stream).json());
}

const PACKED = DATA.packed && new Promise((loaded) => addEventListener("load", loaded)).then(unpacked);

// Strings among the children become text nodes, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function save(blob, name, extension) {
  const words = `${document.querySelector("h1").textContent.slice(0, 60)} ${name}`.match(/[\p{L}\p{N}]+/gu);
  element("a", { href: URL.createObjectURL(blob), download: `${words.join("-")}.${extension}` }).click();
}

for (const heading of document.querySelectorAll("section > h2")) {
  // A link would leave the page where it is a frame's srcdoc, as in a notebook.
  const onclick = () => {
    heading.parentNode.scrollIntoView();
    Object.assign(heading, { tabIndex: -1 }).focus({ preventScroll: true });
  };
  document.querySelector("nav").append(element("button", { onclick }, heading.textContent));
}
