"""Brings the caller's values into the form that the service takes.

One faulty field would have the service reject its whole item, so such a field is left out here.
"""

import json
import math
import numbers
import os
import re
import reprlib
import uuid
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timezone
from typing import Any, get_args

from . import _limits as limits
from ._errors import Alert, describe_error
from ._snapshot import LARGEST_EXACT, Copying, snapshot
from ._types import Json, Kind, Outcome, Redact, Role, Source, Status

Rule = Callable[[Any, str, Copying], object]
"""Given a value and its field, gives what to send or raises."""

GAP = "\n…\n"
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029]")
A_NAME = f"a name of 1 to {limits.NAME_CHARACTERS} printable characters"


class _Unfit(Exception):
    """Holds what the value should have been."""


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def _is_name(text: object) -> bool:
    fits = isinstance(text, str) and 0 < len(text) <= limits.NAME_CHARACTERS
    return fits and text not in (".", "..") and not UNPRINTABLE.search(str(text))


def _word(value: Any, *_: object) -> str:
    """Text of the agent's own, such as a tool's name, which is not redacted."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if _is_number(value) or isinstance(value, uuid.UUID):
        return str(value)
    raise _Unfit("text")


def _name(value: Any, *_: object) -> str:
    if not _is_name(text := _word(value)):
        raise _Unfit(A_NAME)
    return text


def _text(value: Any, field: str, copying: Copying) -> str:
    return copying.redact(_word(value), field)


def _flag(value: Any, *_: object) -> bool:
    # By equality, so that NumPy's booleans pass.
    if value not in (True, False):
        raise _Unfit("True or False")
    return bool(value)


def _time(value: Any, *_: object) -> str:
    try:
        if isinstance(value, str):
            given = datetime.fromisoformat(value.replace("Z", "+00:00"))
            value = given if given.tzinfo else given.replace(tzinfo=timezone.utc)
        seconds = value.timestamp() if isinstance(value, datetime) else value
        moment = datetime.fromtimestamp(seconds, timezone.utc)
        if 1970 <= moment.year <= 2099:
            return moment.isoformat(timespec="milliseconds")
    except (TypeError, ValueError, OverflowError, OSError):
        pass
    raise _Unfit("a time from 1970 to 2099, as a datetime, ISO 8601 or Unix seconds")


def _between(least: float, most: float, expected: str, *, whole: bool = False) -> Rule:
    def read(value: Any, *_: object) -> float:
        if not (_is_number(value) and least <= value <= most) or (whole and value % 1):
            raise _Unfit(expected)
        return int(value) if whole else float(value)

    return read


def _one_of(literal: object) -> Rule:
    words = get_args(literal)

    def read(value: Any, *_: object) -> object:
        if value not in words:
            raise _Unfit(f"one of {', '.join(words)}")
        return value

    return read


def _list_of(rule: Rule) -> Rule:
    def read(value: Any, field: str, copying: Copying) -> list[object]:
        if isinstance(value, str | bytes | Mapping) or not isinstance(value, Collection):
            raise _Unfit("a list")
        try:
            return [rule(item, field, copying) for item in value]
        except _Unfit as unfit:
            raise _Unfit(f"a list, each {unfit}") from None

    return read


def _shortened(rule: Rule) -> Rule:
    """Cuts after redaction, and leaves the last cut to the service: half a secret would get no mask."""
    most = limits.SENT_CHARACTERS

    def read(value: Any, field: str, copying: Copying) -> object:
        kept = rule(value, field, copying)
        text = kept if isinstance(kept, str) else json.dumps(kept, separators=(",", ":"), ensure_ascii=False)
        return kept if len(text) <= most else text[: most // 2] + GAP + text[len(GAP) - most // 2 :]

    return read


def _share(value: Any, *_: object) -> float:
    if not (_is_number(value) and -limits.ROUNDING <= value <= 1 + limits.ROUNDING):
        raise _Unfit("between 0 and 1")
    return min(1.0, max(0.0, float(value)))


def _turn(value: Any, field: str, copying: Copying) -> Json:
    if not isinstance(value, Mapping) or value.get("role") not in get_args(Role):
        raise _Unfit(f'a dict with a "text" and a "role" of {", ".join(get_args(Role))}')
    text, after = _prose(value.get("text"), field, copying), _count(value.get("after", 0), field, copying)
    return {"role": value["role"], "text": text, "after": after}


def _judgement(value: Any, field: str, copying: Copying) -> Json:
    if not isinstance(value, Mapping) or not _is_number(value.get("score")):
        raise _Unfit('a dict with a "score" between 0 and 1')
    rules: dict[str, Rule] = {
        "score": _share,
        "reason": _prose,
        "model": _name,
        "guidance": _name,
        "state": _name,
    }
    return {
        name: rule(value[name], field, copying) for name, rule in rules.items() if value.get(name) is not None
    }


_count = _between(0, LARGEST_EXACT, "a whole number from 0 up", whole=True)
_prose = _shortened(_text)
_cost = _between(0, 1e15, "a number from 0 to 1e15")
_content = _shortened(snapshot)

# Signals have no rule, since each of them is kept or left out by itself.
EVENT: Mapping[str, Rule | None] = {
    "id": _name,
    "tool": _word,
    "kind": _one_of(Kind),
    "status": _one_of(Status),
    "args": _content,
    "output": _content,
    "failureKey": _text,
    "target": _text,
    "hits": _list_of(_text),
    "matches": _count,
    "confidence": _share,
    "relevance": _share,
    "runConfidence": _share,
    "recovery": _flag,
    "approved": _flag,
    "baseline": _flag,
    "covers": _list_of(_text),
    "stage": _word,
    "cost": _cost,
    "signals": None,
    "draft": _content,
    "judgement": _judgement,
    "at": _time,
    "metadata": snapshot,
}

RUN: Mapping[str, Rule | None] = {
    "id": _name,
    "task": _name,
    "attempt": _between(1, LARGEST_EXACT, "a whole number from 1 up", whole=True),
    "goal": _prose,
    "intent": _word,
    "scope": _list_of(_text),
    "requires": _list_of(_one_of(Kind)),
    "confidence": _share,
    "result": _content,
    "turns": _list_of(_turn),
    "judgement": _judgement,
    "signals": None,
    "cost": _cost,
    "previousFailure": _text,
    "outcome": _one_of(Outcome),
    "control": _flag,
    "version": _name,
    "environment": _name,
    "at": _time,
    "metadata": snapshot,
}

LABEL: Mapping[str, Rule | None] = {
    "run": _name,
    "correct": _flag,
    "event": _name,
    "source": _one_of(Source),
    "note": _text,
    "by": _name,
    "at": _time,
}

API_NAMES = {
    "failure_key": "failureKey",
    "run_confidence": "runConfidence",
    "previous_failure": "previousFailure",
}


class Cleaner:
    def __init__(self, redact: Redact | None, alert: Alert) -> None:
        self._redact = redact
        self._alert = alert
        self._copying = Copying(self._keep, self._report_cut)

    def __call__(self, rules: Mapping[str, Rule | None], given: Mapping[str, object]) -> Json:
        """A faulty field is reported and left out, and the rest of its item is kept."""
        fields: Json = {}
        for name, value in given.items():
            if value is None:
                continue
            field = API_NAMES.get(name, name)
            try:
                if field not in rules:
                    problem = "there is no such field"
                else:
                    rule = rules[field]
                    kept = rule(value, field, self._copying) if rule else self._signals(value) or None
                    if kept is not None:
                        fields[field] = kept
                    continue
            except _Unfit as unfit:
                shown = reprlib.repr(value) if isinstance(value, numbers.Real) else "its value"
                problem = f"{shown} is not {unfit}"
            except Exception as error:
                # Also when `redact` raised: what it could not clear is never sent.
                problem = describe_error(error)
            self._alert("invalid", f'"{name}" was left out: {problem}')
        return fields

    def merge_signals(self, earlier: Mapping[str, float], later: Mapping[str, float]) -> dict[str, float]:
        """A name that comes again takes its new value. Past the limit, the earlier names stay."""
        merged = list({**earlier, **later}.items())
        if len(merged) > limits.SIGNALS:
            self._alert("invalid", f"signals past the first {limits.SIGNALS} names were left out")
        return dict(merged[: limits.SIGNALS])

    def _keep(self, text: str, key: str) -> str:
        kept = self._redact(text, key) if self._redact else text
        if not isinstance(kept, str):
            raise TypeError("redact must return text")
        return kept

    def _report_cut(self, field: str) -> None:
        self._alert("invalid", f'"{field}" was too large or too deep, so only its start and end were kept')

    def _signals(self, given: Any) -> dict[str, float]:
        if not isinstance(given, Mapping):
            raise _Unfit('a dict of named numbers, such as {"logprob": -0.4}')
        kept = {}
        for name, value in given.items():
            if _is_name(name) and _is_number(value):
                kept[name] = float(value)
            elif value is not None:
                problem = "it is not a finite number" if _is_name(name) else f"it needs {A_NAME}"
                self._alert("invalid", f"the signal {reprlib.repr(name)} was left out: {problem}")
        return self.merge_signals({}, kept)


def says_something(event: Json) -> bool:
    return "tool" in event or "confidence" in event or "draft" in event
