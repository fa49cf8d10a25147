// A search takes the query, the rows in their order and all the table's rows. It gives the rows
// that it found, exact names first, and `remarks` on what it did not.

const plain = (text) => String(text ?? "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();

// A row must have every word of the query in the columns with these keys.
const byWords = (...keys) => (query, rows) => {
  const phrase = plain(query);
  const texts = (row) => keys.map((key) => plain(row[key]));
  const found = rows.filter((row) => phrase.split(" ").every((word) => texts(row).join(" ").includes(word)));
  return { found: d3.sort(found, (row) => !texts(row).includes(phrase)), remarks: [] };
};

// From any name in upper case to the genes that have it. A symbol outranks another gene's alias.
const DIRECTORY = PACKED?.then(({ entries, aliases }) => {
  const named = new Map();
  const add = (name, entry) => name && (named.get(name) ?? named.set(name, []).get(name)).push(entry);
  for (const entry of entries) {
    for (const name of [entry.animal, entry.human, entry.entrez, entry.human_entrez]) {
      add(name && String(name).toUpperCase(), entry);
    }
  }
  for (const { name, entrez } of aliases) if (!named.has(name)) add(name, named.get(String(entrez))?.[0]);
  return (name) => named.get(name.toUpperCase()) ?? named.get(name.toUpperCase().replace(/\.\d+$/, "")) ?? [];
});

// One gene by any identifier or by part of its symbol, or a pasted list of them.
const byGene = (animalKey, humanKey) => async (query, rows, all) => {
  const lookUp = await DIRECTORY;
  const names = lookUp(query).length ? [query] : [...new Set(query.match(/[^\s,;"]+/g))];
  const indexes = Object.entries({ animal: animalKey, human: humanKey }).map(([side, key]) => {
    const index = d3.group(all, (row) => row[key]);
    return (entry) => (entry[side] && index.get(entry[side])) || [];
  });
  const [exact, visible, missing] = [new Set(), new Set(rows), []];
  for (const name of names) {
    const entries = lookUp(name).filter(Boolean);
    const own = entries.flatMap((entry) => indexes.flatMap((rowsWith) => rowsWith(entry)));
    own.forEach((row) => exact.add(row));
    if (own.some((row) => visible.has(row))) continue;
    const entry = entries.find(({ animal, human }) => animal === name || human === name) ?? entries[0];
    missing.push({ name, reason: own.length ? "hidden by the filter" : entry?.reason });
  }
  const found = rows.filter((row) => exact.has(row));
  // A gene that is absent must not seem to be one of the others whose names hold its own.
  if (names.length === 1 && !missing[0]?.reason) {
    const holds = (row) => [animalKey, humanKey].some((key) => row[key]?.toUpperCase().includes(names[0].toUpperCase()));
    found.push(...rows.filter((row) => !exact.has(row) && holds(row)));
  }
  const unknown = names.length === 1 && found.length ? "no gene has this very name, but these hold it" : "not a known gene";
  const remarks = d3
    .groups(missing, ({ reason }) => reason ?? unknown)
    .map(([reason, genes]) => `${genes.map(({ name }) => name).join(", ")} — ${reason}.`);
  return { found, remarks };
};
