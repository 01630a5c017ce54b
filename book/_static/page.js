// A table that is too wide for its column becomes a card for each row, so that nothing is cut off.
for (const table of document.querySelectorAll("article table")) {
  function fit() {
    table.classList.remove("stacked");
    const room = table.parentElement.clientWidth;
    const isCramped = room < 500 && [...table.rows].some((row) => row.offsetHeight > 200);
    if (table.scrollWidth <= room + 1 && !isCramped) return;
    const names = [...table.rows[0].cells].map((cell) => cell.textContent.trim());
    for (const cell of table.querySelectorAll("td")) cell.dataset.column = names[cell.cellIndex];
    table.classList.add("stacked");
  }
  fit();
  addEventListener("load", fit);
  addEventListener("resize", fit);
  new MutationObserver(fit).observe(table, { childList: true, subtree: true });
}

// The theme gives these a spoken name that differs from their visible one, which defeats voice control.
for (const control of document.querySelectorAll("article summary, .search-button-field")) control.removeAttribute("aria-label");
for (const button of document.querySelectorAll(".theme-switch-button")) {
  button.append(Object.assign(document.createElement("span"), { className: "visually-hidden", textContent: button.ariaLabel }));
  button.removeAttribute("aria-label");
}
