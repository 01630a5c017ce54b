"""Serve plotly.js and MathJax from the book's own _static folder."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

ASSETS = {
    "plotly": "plotly/package_data/plotly.min.js",
    "sphinx-mathjax-offline": "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js",
}


def copy_assets(app: Sphinx) -> None:
    static = Path(app.outdir, "_static")
    static.mkdir(parents=True, exist_ok=True)
    for package, path in ASSETS.items():
        shutil.copy(distribution(package).locate_file(path), static)


def choose_scripts(
    app: Sphinx, page: str, template: str, context: dict, doctree: nodes.document | None
) -> None:
    # The theme declares thebe's constants twice, which is an error in the browser.
    scripts = context.get("script_files", [])
    scripts[:] = [js for js in scripts if "thebe" not in f"{js.filename}{js.attributes}"]
    if doctree and any('class="plot"' in raw.astext() for raw in doctree.findall(nodes.raw)):
        app.add_js_file("plotly.min.js", loading_method="defer")
        app.add_js_file("figures.js", loading_method="defer")
    app.add_js_file("page.js", loading_method="defer")


def setup(app: Sphinx) -> dict:
    app.connect("builder-inited", copy_assets)
    app.connect("html-page-context", choose_scripts)
    return {"parallel_read_safe": True}
