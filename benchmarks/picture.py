"""Draw the README's picture from a fresh alignment. It needs chromium on PATH.

python benchmarks/picture.py
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from biospere_lib.companion.experiments import load_example
from biospere_lib.companion.figures.words import before_and_after

if __name__ == "__main__":
    example = load_example("bert-en-de")
    figure = before_and_after(example, example.fitted())
    figure.layout.sliders = figure.layout.updatemenus = None
    panels = []
    for frame, title in zip(figure.frames, ("As trained, apart", "Aligned, with no dictionary")):
        figure.update_traces(z=frame.data[0].z, showscale=bool(panels))
        html = figure.update_layout(width=450, height=430).to_html(
            full_html=False, include_plotlyjs=not panels, auto_play=False
        )
        panels.append(f'<div style="text-align: center"><b>{title}</b>{html}</div>')
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 920, "height": 470})
        page.set_content(f'<body style="display: flex; font: 16px sans-serif">{"".join(panels)}')
        page.wait_for_function("document.querySelectorAll('.hm image').length == 2")
        page.screenshot(path=Path(__file__).parents[1] / "book/_static/result.png")
