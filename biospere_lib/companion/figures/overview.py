"""The diagram of the whole method, in HTML, so that it follows the page's width and colours."""

from pathlib import Path
from string import Template

from IPython.display import display

STAGES = "Vectors", "Align", "Correspond", "Transform", "Generate", "Translations"


def diagram(*current: str) -> None:
    """Show the method with the `current` stages marked."""
    marks = dict.fromkeys(STAGES, "") | dict.fromkeys(current, 'aria-current="step"')
    page = Template(Path(__file__).with_name("overview.html").read_text("utf-8"))
    plain = " → ".join(f"[{stage}]" if stage in current else stage for stage in STAGES)
    display({"text/html": page.substitute(marks), "text/plain": plain}, raw=True)
