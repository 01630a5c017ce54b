// Draws each .plot in the page's colours. A film gets controls that also take a keyboard.
(() => {
  const FRAME_MS = 700;
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const add = (parent, tag, more) => parent.appendChild(Object.assign(document.createElement(tag), more));
  const unescaped = (label) => new DOMParser().parseFromString(label, "text/html").body.textContent;

  function theme(layout, plot) {
    const { color, fontFamily } = getComputedStyle(plot);
    layout.font = { ...layout.font, color, family: fontFamily };
    layout.paper_bgcolor = layout.plot_bgcolor = "rgba(0,0,0,0)";
    for (const key of Object.keys(layout).filter((name) => /^[xy]axis/.test(name)))
      layout[key].gridcolor = "rgba(128,128,128,0.22)";
    return layout;
  }

  function controls(plot, { steps, active, currentvalue }, show) {
    const bar = add(plot, "div", { className: "film" });
    const button = add(bar, "button", { textContent: "Play" });
    const slider = add(bar, "input", { type: "range", max: steps.length - 1, ariaLabel: "Frame of the figure" });
    const label = add(bar, "output", { ariaLive: "off" });
    let timer;
    function name(frame) {
      slider.value = frame;
      slider.ariaValueText = label.textContent = currentvalue.prefix + unescaped(steps[frame].label);
    }
    function pause() {
      [timer, button.textContent] = [clearInterval(timer), "Play"];
    }
    function advance() {
      const frame = (slider.valueAsNumber + 1) % steps.length;
      name(frame);
      show(frame, !still);
      if (frame == steps.length - 1) pause();
    }
    button.onclick = () => {
      if (timer) return pause();
      [timer, button.textContent] = [setInterval(advance, FRAME_MS), "Pause"];
      advance();
    };
    slider.oninput = () => (pause(), name(slider.valueAsNumber), show(slider.valueAsNumber, false));
    name(active);
  }

  document.querySelectorAll(".plot").forEach((plot, number) => {
    const { data, layout, frames } = JSON.parse(plot.firstElementChild.textContent);
    const { sliders, updatemenus, ...kept } = layout;
    const canvas = add(plot, "div", { role: "img", ariaLabel: "A figure" });
    const caption = document.querySelectorAll(".plot-caption")[number];
    if (caption) canvas.setAttribute("aria-labelledby", (caption.id = `figure-${number + 1}`));
    kept.height -= sliders ? 90 : 0;
    if (plot.closest(".slides")) [kept.height, kept.font.size] = [innerHeight * (sliders ? 0.63 : 0.68), kept.yaxis2 ? 12 : 15];
    canvas.style.height = `${kept.height}px`;

    let shown = data;
    function draw(glide) {
      const transition = { duration: glide && kept.meta?.glides ? FRAME_MS - 100 : 0, easing: "linear" };
      const look = theme({ ...structuredClone(kept), transition }, plot);
      Plotly.react(canvas, structuredClone(shown), look, { displayModeBar: false, responsive: true });
    }
    draw();
    if (sliders) controls(plot, sliders[0], (frame, glide) => ((shown = frames[frame].data), draw(glide)));
    new MutationObserver(() => draw()).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  });
})();
