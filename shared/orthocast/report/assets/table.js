// A table that can be searched, filtered, sorted and saved, and shows one page at a time.

const number = (key, title, show = signed) => ({ key, title, show, kind: "number" });

// As in a table from `-o`, text that a spreadsheet would run gets a leading apostrophe.
function csv(rows, keys) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = [keys, ...rows.map((row) => keys.map((key) => row[key]))];
  return new Blob(["\ufeff", ...lines.map((cells) => `${cells.map(cell).join(",")}\r\n`)], { type: "text/csv" });
}

// A column is {key, title, show(value, row), kind}; its kind is "number", "key" or "prose".
// `search` is from search.js, and `hint` its box's text. `filters` has the keys of columns to choose
// a value of. `detail(row, place)` fills what the first cell opens.
function table(id, rows, columns, { search, hint, filters = [], detail, pageSize = 10 } = {}) {
  const place = document.getElementById(id);
  if (!place || !rows.length) return;
  const subject = place.closest("section").querySelector("h2").textContent;
  columns = columns.filter(({ key }) => key in rows[0]);
  const box = element("input", { type: "search", placeholder: hint, ariaLabel: hint, oninput: select });
  const choices = columns.filter(({ key }) => filters.includes(key)).flatMap(({ key, title, show = String }) => {
    const values = d3.sort(new Set(rows.map((row) => row[key])));
    const options = values.filter(Boolean).map((value) => new Option(`${title}: ${show(value) || value}`, value));
    const menu = element("select", { name: key, ariaLabel: title, onchange: select }, new Option(`${title}: any`, ""), ...options);
    return values.length > 1 ? [menu] : [];
  });
  const body = element("tbody", {});
  const count = element("span", { role: "status" });
  const missing = element("div", { className: "missing", ariaLive: "polite" });
  // A button that is `disabled` would lose the focus.
  const turner = (text, step) =>
    element("button", { onclick: ({ target }) => target.ariaDisabled === "true" || turn(page + step) }, text);
  const [previous, next] = [turner("Previous", -1), turner("Next", 1)];
  const keys = Object.keys(rows[0]).filter((key) => key !== "name");
  const saver = element("button", { onclick: () => save(csv(shown, keys), subject, "csv") }, "Save table");
  const heads = columns.map(({ title, kind = "" }, at) =>
    element("th", { className: kind, scope: "col" }, element("button", { onclick: () => sortBy(at) }, title)),
  );
  let ordered = rows;
  let shown, page, conditions;

  function sortBy(at) {
    const { key, kind } = columns[at];
    const [first, second] = kind === "number" ? ["descending", "ascending"] : ["ascending", "descending"];
    const direction = heads[at].ariaSort === first ? second : first;
    heads.forEach((head, other) => (head.ariaSort = other === at ? direction : null));
    const values = rows.map(({ [key]: value }) => (value === "" ? null : value?.toLowerCase?.() ?? value));
    const order = d3.range(rows.length).sort(
      (a, b) => (values[a] === null) - (values[b] === null) || d3[direction](values[a], values[b]),
    );
    ordered = d3.permute(rows, order);
    select();
  }

  async function select() {
    const [query, chosen] = [box.value.trim(), choices.filter((menu) => menu.value)];
    const kept = ordered.filter((row) => chosen.every((menu) => row[menu.name] === menu.value));
    const { found, remarks } = query ? await search(query, kept, rows) : { found: kept, remarks: [] };
    if (query !== box.value.trim()) return; // a later search has overtaken this one
    conditions = [...chosen.map((menu) => menu.selectedOptions[0].text), ...(query ? [`Search: ${query}`] : [])];
    missing.replaceChildren(...remarks.map((remark) => element("p", { className: "warning" }, remark)));
    shown = found;
    turn(0);
  }

  function toggle(button, row) {
    const [line, opens] = [button.closest("tr"), button.ariaExpanded === "false"];
    button.ariaExpanded = opens;
    if (!opens) return line.nextSibling.remove();
    const inside = element("div", {});
    line.after(element("tr", { className: "detail" }, element("td", { colSpan: columns.length }, inside)));
    detail(row, inside);
  }

  function cell(row, { key, kind = "", show = String }, at) {
    const content = row[key] === null ? "" : show(row[key], row);
    const opener = { className: "opener", ariaExpanded: false, onclick: ({ target }) => toggle(target, row) };
    return element("td", { className: kind }, detail && !at ? element("button", opener, content) : content);
  }

  function turn(to) {
    page = to;
    const start = page * pageSize;
    const end = Math.min(start + pageSize, shown.length);
    const line = (row) => element("tr", {}, ...columns.map((column, at) => cell(row, column, at)));
    body.replaceChildren(...shown.slice(start, end).map(line));
    const range = shown.length ? `${whole(start + 1)}–${whole(end)} of ${whole(shown.length)}` : "No rows";
    count.textContent = [range, ...conditions].join(" · ");
    previous.ariaDisabled = start === 0;
    next.ariaDisabled = end === shown.length;
  }

  const grid = element("table", { ariaLabel: subject }, element("thead", {}, element("tr", {}, ...heads)), body);
  place.append(
    element("div", { className: "controls" }, search ? box : "", ...choices, saver),
    missing,
    element("div", { className: "scroll" }, grid),
    element("div", { className: "pager" }, count, ...(rows.length > pageSize ? [previous, next] : [])),
  );
  select();
}
