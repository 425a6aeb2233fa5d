"""Copies of whatever a tool took or gave, as plain JSON."""

import dataclasses
import math
import numbers
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence, Set, ValuesView
from datetime import date, time
from enum import Enum
from types import SimpleNamespace
from typing import Any

from . import _limits as limits
from ._errors import describe_error
from ._types import Redact

# Each value takes a character at least, so any more would be cut off.
MOST_VALUES = limits.TEXT_CHARACTERS

# Leaves room for the run and the batch round it.
DEEPEST = limits.JSON_DEPTH - 4

LARGEST_EXACT = 2**53 - 1
LEFT_OUT = "…"


@dataclasses.dataclass(frozen=True)
class Copying:
    """How a value is copied: through `redact`, with `on_cut` told when part of it is left out."""

    redact: Redact
    on_cut: Callable[[str], None]


def snapshot(original: object, field: str, copying: Copying) -> Any:
    """With every string and key redacted. The original may change later, or be huge, circular or no JSON."""
    whole = _Copier(copying.redact, start_share=1)
    copied = whole.copy(original, field, MOST_VALUES)
    if not whole.is_cut:
        return copied
    copying.on_cut(field)
    # A summary or a verdict stands last, so the start and the end get half of the room each.
    return _Copier(copying.redact, start_share=0.5).copy(original, field, MOST_VALUES)


class _Copier:
    def __init__(self, redact: Redact, start_share: float) -> None:
        self._redact = redact
        self._start_share = start_share
        self._ancestors: list[int] = []
        self._copied = 0
        self.is_cut = False

    def copy(self, value: object, key: str, limit: float) -> Any:
        """It stops adding entries once `limit` values have been copied in all."""
        self._copied += 1
        if isinstance(value, str):
            return self._redact(value, key)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, numbers.Integral):
            return int(value) if abs(int(value)) <= LARGEST_EXACT else str(value)
        if isinstance(value, numbers.Real):
            return float(value) if math.isfinite(value) else None
        self.is_cut |= len(self._ancestors) >= DEEPEST
        if len(self._ancestors) >= DEEPEST or id(value) in self._ancestors:
            return LEFT_OUT
        self._ancestors.append(id(value))
        copied = self._copy_parts(_plain(value), key, limit)
        self._ancestors.pop()
        return copied

    def _copy_parts(self, value: object, key: str, limit: float) -> Any:
        if isinstance(value, Mapping):

            def copy_entry(entry: tuple[object, object], within: float) -> tuple[object, object]:
                return entry[0], self.copy(entry[1], str(entry[0]), within)

            kept: dict[str, object] = {}
            for name, item in self._copy_ends(list(value.items()), limit, (LEFT_OUT, LEFT_OUT), copy_entry):
                redacted = self._redact(str(name), key)
                # Two addresses may be redacted alike, and neither entry may replace the other.
                kept[f"{redacted} ({len(kept) + 1})" if redacted in kept else redacted] = item
            return kept
        if isinstance(value, Sequence | Set | ValuesView) and not isinstance(value, str):
            items = value if isinstance(value, Sequence) else list(value)
            return self._copy_ends(items, limit, LEFT_OUT, lambda item, within: self.copy(item, key, within))
        return self.copy(value, key, limit)

    def _copy_ends(
        self, entries: Sequence[Any], limit: float, gap: object, copy_entry: Callable[[Any, float], object]
    ) -> list[Any]:
        """The last entry is kept whatever the limit."""
        start_limit = self._copied + (limit - self._copied) * self._start_share
        start: list[object] = []
        end: list[object] = []
        while len(start) < len(entries) - 1 and self._copied < start_limit:
            start.append(copy_entry(entries[len(start)], start_limit))
        while len(start) + len(end) < len(entries) and (self._copied < limit or not end):
            end.append(copy_entry(entries[len(entries) - 1 - len(end)], limit))
        if len(start) + len(end) < len(entries):
            self.is_cut = True
            start.append(gap)
        return start + end[::-1]


def _plain(value: Any) -> object:
    """One level of an object, as a collection or a single value. An iterator is never consumed."""
    if isinstance(value, bytes | bytearray | memoryview):
        return f"{len(value)} bytes"
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, Mapping | Sequence | Set | ValuesView):
        return value
    if isinstance(value, BaseException):
        return describe_error(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, subprocess.CompletedProcess):
        return {"exit_code": value.returncode, "stdout": _text(value.stdout), "stderr": _text(value.stderr)}
    if isinstance(value, type):
        return value.__name__
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.repr}
    kind: Any = type(value)
    if hasattr(kind, "model_dump"):
        return value.model_dump()
    has_own_text = kind.__repr__ is not object.__repr__ or kind.__str__ is not object.__str__
    # A text with an address in it would make equal calls look different.
    if has_own_text and kind is not SimpleNamespace and f" at {id(value):#x}" not in (text := str(value)):
        return text
    public = {name: item for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("_")}
    return public or kind.__name__


def _text(output: object) -> object:
    return output.decode(errors="replace") if isinstance(output, bytes) else output
