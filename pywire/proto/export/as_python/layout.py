"""Formats pieces of Python source, so that ruff leaves them unchanged at any usual line length."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pywire.errors import printable

_WIDTH = 88  # The default of ruff and of black.

_LINT_RULES = {
    "E501": rf"^.{{{_WIDTH + 1}}}|[^\0-\x7f]",  # A character may be two columns wide.
    "E741": r"^ *[lIO](:| =)",
    "E742": r"^ *class [lIO]\(",
    "RUF001, RUF002": r"[^\0-\x7f]",
}
"""Lint rules that a schema's names and comments may break, each with a regex that detects that."""


def literal(value: str | bytes) -> str:
    """Return a string or bytes literal, in whichever quotes need fewer escapes."""
    if isinstance(value, bytes):
        prefix, body = "b", value.decode("latin-1").encode("unicode_escape").decode()
    else:
        prefix, body = "", printable(value.replace("\\", "\\\\"))
    quote = "'" if body.count('"') > body.count("'") else '"'
    return prefix + quote + body.replace(quote, f"\\{quote}") + quote


def docstring(lines: Sequence[str]) -> list[str]:
    """Return the lines of a docstring with this text, or `[]` if there is no text."""
    text = "\n".join(printable(line.replace("\\", "\\\\")) for line in lines).strip()
    first, *rest = re.sub(r'^"|"(?=""|\Z)', r'\\"', text).split("\n")
    if not rest:
        return [f'"""{first}"""'] if first else []
    # Tools would strip the shared indentation, unless the first line is on a line of its own.
    if all(line.startswith(" ") for line in rest if line):
        return ['"""', first, *rest, '"""']
    return [f'"""{first}', *rest, '"""']


def bracketed(head: str, items: Sequence[str], tail: str, depth: int) -> list[str]:
    """Return `head`, the items and `tail` as one line, if that fits at `depth` levels of indent.

    Otherwise put each item on its own line. The comma after the last item stops a formatter from
    joining the lines again.
    """
    line = f"{head}{', '.join(items)}{tail}"
    if _fits(line, depth) and "\n" not in line:
        return [line]
    return [head, *indented("".join(f"{item},\n" for item in items).splitlines()), tail]


def nested_item(head: str, items: Sequence[str], tail: str, depth: int) -> str:
    """Like `bracketed`, but return one string to use as an item in another call of `bracketed`.

    Room is left for the comma that the outer call will add.
    """
    return "\n".join(bracketed(head, items, f"{tail},", depth)).removesuffix(",")


def with_fmt_skip(lines: list[str], depth: int) -> list[str]:
    """Return the lines of a statement, with `# fmt: skip` added if any line is too long.

    How a formatter would break such a line depends on its settings, so the line is exempted.
    """
    if all(_fits(line, depth) for line in lines):
        return lines
    return [*lines[:-1], f"{lines[-1]}  # fmt: skip"]


def indented(lines: Iterable[str]) -> list[str]:
    """Return the lines, indented by one level. Blank lines stay empty."""
    return [f"    {line}" if line else "" for line in lines]


def joined(blocks: Iterable[list[str]], gap: int) -> list[str]:
    """Join the blocks into one list of lines, with `gap` blank lines between non-empty blocks."""
    lines: list[str] = []
    for block in blocks:
        if lines and block:
            lines += [""] * gap
        lines += block
    return lines


def lint_comment(lines: list[str], rules: Iterable[str]) -> str:
    """Return a `# ruff: noqa` comment for `rules`, and for the `_LINT_RULES` that `lines` break."""
    source = "\n".join(lines)
    tripped = [rule for rule, sign in _LINT_RULES.items() if re.search(sign, source, re.MULTILINE)]
    # RUF100 objects to naming a rule that a project does not use.
    return f"# ruff: noqa: {', '.join(sorted([*rules, *tripped, 'RUF100']))}"


def _fits(line: str, depth: int) -> bool:
    # Count UTF-8 bytes, to be safe: a character that takes two columns has at least two bytes.
    return 4 * depth + len(line.encode()) <= _WIDTH
