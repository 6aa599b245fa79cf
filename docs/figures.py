"""Draws the manual's pictures: the chart from the speed table, and the page of `explain`.

Run it as `python -m docs.figures`. The page needs Playwright and Chromium.
"""

import io
import re
from pathlib import Path
from xml.sax.saxutils import escape

from pywire import encode
from pywire.lab import explain_html
from pywire.schemas.tensorflow import DataType, NodeDef
from pywire.tensorflow import to_attr
from tests.lab.chromium import running_chromium

HERE = Path(__file__).parent


def svg(width: int, height: int, background: str, style: str, shapes: list[str]) -> str:
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {style}>'
    backdrop = f'<rect width="100%" height="100%" rx="6" fill="{background}"/>'
    return "\n".join([head, backdrop, *shapes, "</svg>\n"])


def photograph_page(path: Path) -> None:
    """Save a screenshot of the page that `explain --html` makes for a small NodeDef."""
    values = {"T": DataType.DT_FLOAT, "alpha": 0.2, "strides": [1, 300, 1]}
    attr = {name: to_attr(value) for name, value in values.items()}
    file = io.BytesIO(encode(NodeDef(name="conv1", op="Conv2D", input=["image"], attr=attr)))
    file.name = "node.pb"
    with running_chromium() as browser:
        page = browser.new_page(viewport={"width": 1180, "height": 700})
        page.set_content(explain_html(file, NodeDef))
        page.locator(".byte", has_text="ac").click()  # The first byte of the varint 300.
        page.screenshot(path=path)


def speed_chart() -> str:
    page = (HERE / "performance.md").read_text(encoding="utf-8")
    table = page.partition("## The codec")[2].partition("\n## ")[0]
    inputs = re.findall(r"^\| ([^|*]+) \| ([\d.]+)x \| ([\d.]+)x", table, re.M)
    rows = [
        (subject, task, ratio)
        for subject, *ratios in inputs
        for task, ratio in zip(("decode", "encode"), ratios, strict=True)
    ]
    shapes = [
        '<text x="14" y="24">Times as fast as the fastest pure-Python peer, CPython 3.11</text>'
    ]
    for index, (subject, task, ratio) in enumerate(rows):
        y, width = 42 + 22 * index + 8 * (index // 2), round(float(ratio) * 40)
        colour = "#2f6db5" if task == "decode" else "#d9822b"
        shapes += [
            f'<text x="250" y="{y + 14}" text-anchor="end">{escape(subject)}, {task}</text>',
            f'<rect x="260" y="{y}" width="{width}" height="18" fill="{colour}"/>',
            f'<text x="{266 + width}" y="{y + 14}">{ratio}x</text>',
        ]
    return svg(
        660, 48 + 26 * len(rows), "#ffffff", 'font-family="sans-serif" font-size="13"', shapes
    )


if __name__ == "__main__":
    (HERE / "speed.svg").write_text(speed_chart(), encoding="utf-8")
    photograph_page(HERE / "explain.png")
