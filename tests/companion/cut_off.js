// What a reader could not see whole: boxes that hide or scroll their content, and text outside a figure.
() => {
  const root = document.querySelector("article, .slides");
  const named = (one) => `${one.tagName} ${one.getAttribute("class")}: ${one.textContent.slice(0, 40)}`;
  const outside = (one, frame) => {
    const [a, b] = [one, frame].map((each) => each.getBoundingClientRect());
    return a.width > 0 && (a.left < b.left - 2 || a.right > b.right + 2 || a.top < b.top - 2 || a.bottom > b.bottom + 2);
  };
  const boxes = [...root.querySelectorAll(":is(div, pre, table, details, p, section):not(.plot *, mjx-container *)")];
  const tooWide = (one) => one.scrollWidth > one.clientWidth + 2 && one.clientWidth > 0;
  const tooSmall = (svg) => svg.getBoundingClientRect().width < 0.7 * svg.width.baseVal.value;
  return [
    ...[document.documentElement, ...boxes].filter(tooWide),
    ...[...root.querySelectorAll("mjx-container > svg")].filter((svg) => svg.checkVisibility() && tooSmall(svg)),
    ...[...root.querySelectorAll(".plot text")].filter((text) => outside(text, text.closest(".js-plotly-plot"))),
  ].map(named);
}
