// @ts-check
"use strict";

const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const onlyDiffering = /** @type {HTMLInputElement} */ (document.getElementById("only-differing"));
const rows = /** @type {HTMLTableRowElement[]} */ (Array.from(document.querySelectorAll("tbody tr")));

/** @returns {void} */
function update() {
  const words = filter.value.toLowerCase().split(" ");
  for (const row of rows) {
    const text = Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
    const isWanted = !onlyDiffering.checked || row.classList.contains("differs");
    row.hidden = !(isWanted && words.every((word) => text.includes(word)));
  }
}

filter.addEventListener("input", update);
onlyDiffering.addEventListener("input", update);
