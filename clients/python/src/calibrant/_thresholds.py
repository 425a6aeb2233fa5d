"""Thresholds for an agent's own `if`, kept fresh without making it wait."""

import copy
import time
from dataclasses import dataclass
from typing import cast
from urllib.parse import quote, urlencode

from ._host import Host
from ._process import start_thread
from ._types import Score, Thresholds

Key = tuple[Score, str | None]

# An agent that makes up an intent for each task must not fill the memory.
MOST_KEPT = 256


@dataclass
class _Kept:
    thresholds: Thresholds
    etag: str | None
    fresh_until: float


class ThresholdsCache:
    def __init__(self, host: Host, version: str | None, refresh_interval: float) -> None:
        self._host = host
        self._version = version
        self._refresh_interval = refresh_interval
        self._kept: dict[Key, _Kept] = {}

    def get(self, key: Key) -> Thresholds:
        """Waits for the service only until it has once answered for this key."""
        kept = self._kept.get(key)
        if kept is None:
            self._pull(key, self._host.outbox.deadline())
            kept = self._kept.get(key)
        elif kept.fresh_until <= time.monotonic():
            kept.fresh_until = time.monotonic() + self._refresh_interval
            start_thread(lambda: self._pull(key, self._host.outbox.deadline()))
        return copy.deepcopy(kept.thresholds) if kept else _defaults(self._host.agent, key[0])

    def refresh(self) -> bool:
        deadline = self._host.outbox.deadline()
        keys: list[Key] = list(self._kept) or [("reported", None)]
        return all(self._pull(key, deadline) for key in keys)

    def _pull(self, key: Key, deadline: float) -> bool:
        score, intent = key
        given = {"score": score, "intent": intent, "version": self._version}
        query = urlencode({name: value for name, value in given.items() if value}, errors="replace")
        path = f"/v1/agents/{quote(self._host.agent, safe='', errors='replace')}/thresholds?{query}"
        kept = self._kept.get(key)
        reply = self._host.outbox.ask(path, None, deadline, kept.etag if kept else None)
        fresh_until = time.monotonic() + self._refresh_interval
        if reply.status == 304 and kept:
            kept.fresh_until = fresh_until
            return True
        if reply.status == 200 and all(isinstance(reply.body.get(name), int | float) for name in _NUMBERS):
            self._kept[key] = _Kept(cast(Thresholds, reply.body), reply.etag, fresh_until)
            for oldest in list(self._kept)[:-MOST_KEPT]:
                self._kept.pop(oldest, None)
            return True
        if not reply.is_outage:
            self._host.alert("unreachable", f"{reply.summary}, with no thresholds; the last ones stand")
        return False


_NUMBERS = ("recovery", "stop", "maxAttempts")


def _defaults(agent: str, score: Score) -> Thresholds:
    gate = {"status": "default", "reason": "The service has not answered."}
    return {
        "agent": agent,
        "policy": 0,
        "score": score,
        "recommended": "evidence",
        "intent": None,
        "recovery": 0.5,
        "handOver": 0,
        "stop": 0,
        "maxAttempts": 3,
        "controlShare": 0.05,
        "expectedCost": None,
        "costUnit": "calls",
        "outlook": None,
        "gates": {name: dict(gate) for name in ("recovery", "stop", "attempts")},
        "next": {**gate, "score": "evidence", "threshold": 0},
    }
