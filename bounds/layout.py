"""The pieces that reports are laid out with."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar

import numpy as np
from rich.table import Table
from rich.text import Text

from .labels import conjectures_among, label
from .model import Claim, Theorem
from .replay import command_text
from .result import VERDICT_STYLES
from .statement import number_text
from .verdict import Verdict

Report = TypeVar("Report", bound=dict[str, Any] | list[Any])


@cache
def product_version() -> str:
    return version("regretproof")


def stamp(seed: int) -> str:
    return f"seed {seed}; regretproof {product_version()}"


def heading(theorem: Theorem, claims: Sequence[Claim] = ()) -> Text:
    """`claims` are those that the result is about."""
    title = f": {theorem.title}" if theorem.title and not conjectures_among(claims, theorem) else ""
    return Text.assemble((label(theorem, claims), "bold"), title)


def facts(*rows: tuple[str, str | Text], numbers: bool = False) -> Table:
    """Labels beside their text. Rows with no text are left out."""
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.add_column(justify="right" if numbers else "left", style="" if numbers else "dim", no_wrap=True)
    table.add_column(overflow="fold")
    for name, text in rows:
        if text:
            table.add_row(Text(name), Text(text) if isinstance(text, str) else text)
    return table


def columns(names: Iterable[str], rows: Iterable[Iterable[Any]]) -> Table:
    """A table whose columns are right-aligned where the name starts with `>`. A verdict gets its colour."""
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for name in names:
        table.add_column(Text(name.lstrip(">")), justify="right" if name.startswith(">") else "left", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(cell_text(cell), _style(cell)) for cell in row))
    for column in (each for each in table.columns if each.justify == "right"):
        # A number is never folded.
        column.min_width = max((len(word) for cell in column.cells for word in str(cell).split()), default=0)
    return table


def _style(cell: Any) -> str:
    return VERDICT_STYLES[cell] if isinstance(cell, Verdict) else ""


def cell_text(value: Any) -> str:
    """A table's cell: four significant digits, a pair as an interval, and nothing for what is missing."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, tuple):
        return f"[{', '.join(number_text(end, 4) for end in value)}]"
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number_text(value, 4) if isinstance(value, int | float) else str(value)


def command_line(arguments: Sequence[str]) -> Text:
    """A command that can be copied: the terminal wraps it, and no line break is put into it."""
    return Text(f"  {command_text(arguments)}", no_wrap=True, overflow="ignore")


def strict(report: Report) -> Report:
    """The report as strict JSON: NumPy's types become Python's, and what is not finite becomes null."""
    plain: Report = _plain(report)
    return plain


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
