"use strict";
const PREFIXES = { p: 1e-12, n: 1e-9, u: 1e-6, "\u00b5": 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18 };

// The number in a cell such as "13.2 ms" or "52.0 TFLOP/s", or NaN. Only a rate's unit can start
// with a prefix's letter and have none, as in "5.00 points/s", and its prefixes are all large.
function quantity(text) {
  if (text === "baseline") return 1;
  const parts = /^[*<\u00b1]?(-?[\d.]+(?:e[-+]?\d+)?)(?:\/([\d.]+(?:e[-+]?\d+)?))?(?: (\S)(\S+))?/.exec(text);
  if (!parts) return NaN;
  const factor = PREFIXES[parts[3]] || 1;
  const isPrefix = factor > 1 || parts[4] === "s" || parts[4] === "J";
  return (parts[1] / (Number(parts[2]) || 1)) * (isPrefix ? factor : 1);
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const words = new Intl.Collator("en", { numeric: true });
  const rows = Array.from(body.rows, (row) => {
    const text = row.cells[heading.cellIndex].textContent.trim();
    return { row, text, number: quantity(text) };
  });
  // Empty cells go last either way.
  rows.sort((a, b) => !a.text - !b.text || sign * (isNaN(a.number) - isNaN(b.number) ||
    (isNaN(a.number) ? words.compare(a.text, b.text) : a.number - b.number)));
  body.replaceChildren();
  for (const { row } of rows) body.append(row);
}

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (heading) sortBy(heading);
});
