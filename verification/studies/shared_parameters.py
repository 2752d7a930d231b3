"""Parameters that are given once for several policies."""

from collections.abc import Mapping
from typing import Any

from ...algorithms.parameter_use import UnreadParameter
from ...bounds.formula import canonical_name
from .cells import Cell


class SharedParameters:
    """A user's class goes without one that it never reads, as a built-in policy does. Some policy must read each."""

    def __init__(self) -> None:
        self._unread: dict[str, UnreadParameter] = {}
        self._read: set[str] = set()

    def cell(self, name: str, words: dict[str, Any], shared: Mapping[str, Any]) -> tuple[Cell, Mapping[str, Any]]:
        """The cell, and those of the parameters that it takes."""
        try:
            cell = Cell(name, words | ({"params": {**words.get("params", {}), **shared}} if shared else {}))
        except UnreadParameter as error:
            if (unread := next((each for each in shared if canonical_name(each) == error.name), None)) is None:
                raise
            self._unread[unread] = error
            return self.cell(name, words, {each: value for each, value in shared.items() if each != unread})
        self._read.update(shared)
        return cell, shared

    def refuse_unread(self) -> None:
        for name in sorted(self._unread.keys() - self._read):
            raise self._unread[name]
