"""Draws the manual's pictures: `explain` from real output, and the chart from the speed table."""

import re
from pathlib import Path
from xml.sax.saxutils import escape

from pywire import encode
from pywire.lab.explanation import Explanation
from pywire.schemas.tensorflow import DataType, NodeDef
from pywire.tensorflow import to_attr

HERE = Path(__file__).parent
INKS = {
    "tag": "#56c8d8",
    "length": "#e5c07b",
    "value": "#98c379",
    "name": "#ffffff",
    "aside": "#8b919c",
    "fault": "#ff7b86",
}


def svg(width: int, height: int, background: str, style: str, shapes: list[str]) -> str:
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {style}>'
    backdrop = f'<rect width="100%" height="100%" rx="6" fill="{background}"/>'
    return "\n".join([head, backdrop, *shapes, "</svg>\n"])


def explain_picture() -> str:
    attr = {"T": to_attr(DataType.DT_FLOAT), "padding": to_attr("SAME")}
    data = encode(NodeDef(name="conv", op="Conv2D", input=["x"], attr=attr))[:-2]
    dump = Explanation(data, NodeDef, paint=lambda text, role: f"\0{role}\1{text}\2")
    shapes = []
    for row, line in enumerate(["$ pywire explain node.pb --type NodeDef", *dump]):
        text = escape(line).replace("\2", "</tspan>")
        text = re.sub("\0(\\w+)\1", lambda match: f'<tspan fill="{INKS[match[1]]}">', text)
        shapes.append(f'<text xml:space="preserve" x="14" y="{26 + 19 * row}">{text}</text>')
    style = 'font-family="monospace" font-size="13" fill="#d0d4dc"'
    return svg(660, 20 + 19 * len(shapes), "#1e222a", style, shapes)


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


PICTURES = {"explain.svg": explain_picture, "speed.svg": speed_chart}

if __name__ == "__main__":
    for name, draw in PICTURES.items():
        (HERE / name).write_text(draw(), encoding="utf-8")
