"""The queue of items for the service, and the requests that an agent waits for."""

import itertools
import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ._connection import Connections, Reply
from ._errors import Alert
from ._pacing import BATCH_ITEMS, Pacing
from ._process import at_exit, reset_on_fork, start_thread
from ._types import Json

Route = Literal["/v1/runs", "/v1/labels"]

# An item waits this long for a decision, or other items, to share its request.
LINGER = 0.5

# With nothing queued to try the service with, the agent is spared for this many times what it last waited.
REST = 10

AWAY = Reply(0, "the service is away")


@dataclass(eq=False)
class Entry:
    route: Route
    item: Json
    state: Literal["queued", "stored", "lost"] = "queued"
    due: float = field(default_factory=lambda: time.monotonic() + LINGER)


class Outbox:
    """A bounded queue that a thread posts in order, a batch at a time.

    An item leaves it only once the service has answered for it. Every item has an id, so a resend is
    stored once, and a decision can carry items that the thread is sending too.
    """

    def __init__(self, connections: Connections, timeout: float, capacity: int, alert: Alert) -> None:
        self._connections = connections
        self._timeout = timeout
        self._capacity = capacity
        self._alert = alert
        self._closed = False
        self._after_fork()
        reset_on_fork(self)

    def _after_fork(self) -> None:
        """What was queued before a fork is the parent's to send."""
        self._changed = threading.Condition()
        self._entries: dict[Entry, None] = {}
        self._pacing = Pacing()
        self._rest_until = 0.0
        self._sending = False
        self._flushes = 0
        self._losses = self._losses_told = 0
        self._call_off_drain: Callable[[], None] | None = None

    def add(self, route: Route, item: Json, *, past_capacity: bool = False) -> Entry:
        entry = Entry(route, item)
        with self._changed:
            if not self._closed and (past_capacity or len(self._entries) < self._capacity):
                if not self._entries:
                    # A failure that nothing has followed up may be long past.
                    self._pacing.failures = 0
                self._entries[entry] = None
                self._call_off_drain = self._call_off_drain or at_exit(self._drain)
                self._sending = self._sending or start_thread(self._send)
                if self._is_filling():
                    self._changed.notify_all()
                return entry
        cause = (
            "the client is closed" if self._closed else f"the queue is full (max_queue is {self._capacity})"
        )
        return self.drop(entry, cause)

    def drop(self, entry: Entry, cause: str) -> Entry:
        with self._changed:
            self._remove([entry], "lost")
        self._alert("dropped", f"an item was dropped: {cause}", [entry.item])
        return entry

    def deadline(self) -> float:
        return time.monotonic() + self._timeout

    def ask(self, path: str, body: object, deadline: float, etag: str | None = None) -> Reply:
        """A request that stores nothing."""
        if self._is_away():
            return AWAY
        reply = self._connections.request(path, body, deadline, etag)
        if reply.is_outage:
            self._rest(deadline - self._timeout)
            self._note_failure(reply)
        else:
            self._pacing.failures = 0
        return reply

    def ask_slowly(self, path: str, body: object, deadline: float) -> Reply:
        """The same for a request that waits on a judge, so that no answer in time is no sign of an outage."""
        return AWAY if self._is_away() else self._connections.request(path, body, deadline)

    def deliver(self, entries: Sequence[Entry], deadline: float, assess: Json | None = None) -> Reply:
        """Posts these items of `/v1/runs` now. `assess` names the run to have assessed after the last."""
        while not self._is_away():
            waiting = [entry for entry in entries if entry.state == "queued"]
            batch = waiting[: self._pacing.batch_items]
            is_last = len(batch) == len(waiting)
            items = [entry.item for entry in batch]
            if is_last and assess and not (items and items[-1]["id"] == assess["id"]):
                items.append(assess)
            path = "/v1/runs?assess=true" if is_last and assess else "/v1/runs"
            reply = self._connections.request(path, items, deadline)
            if self._settle(batch, reply) and is_last:
                return reply
            if self._pacing.failures:
                self._rest(deadline - self._timeout)
                return reply
        return AWAY

    def flush(self, timeout: float) -> bool:
        """Whether everything added since the last flush is stored, within `timeout`."""
        told = self._losses_told
        return self._tell(self._await_answers(timeout), told)

    def close(self, timeout: float) -> bool:
        told = self._losses_told
        self._closed = True
        done = self._tell(self._drain(timeout), told)
        if self._call_off_drain:
            self._call_off_drain()
        self._connections.close()
        return done

    def _tell(self, done: bool, told: int) -> bool:
        with self._changed:
            self._losses_told = self._losses
            return done and self._losses == told

    def _drain(self, timeout: float | None = None) -> bool:
        if self._await_answers(self._timeout if timeout is None else timeout):
            return True
        with self._changed:
            lost = list(self._entries)
            self._remove(lost, "lost")
        if lost:
            items = [entry.item for entry in lost]
            self._alert("dropped", f"{len(items)} items were not confirmed at shutdown", items)
        return not lost

    def _await_answers(self, timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        with self._changed:
            awaited = list(self._entries)
            if not awaited:
                return True
            self._flushes += 1
            self._pacing.hurry()
            self._changed.notify_all()
            self._sending = threaded = self._sending or start_thread(self._send)
        try:
            if not threaded:
                self._send(deadline)
            with self._changed:
                return self._changed.wait_for(
                    lambda: all(entry.state != "queued" for entry in reversed(awaited)),
                    deadline - time.monotonic(),
                )
        finally:
            with self._changed:
                self._flushes -= 1

    def _is_away(self) -> bool:
        """After a failure the thread tries the service again, so that the agent need not."""
        with self._changed:
            if self._closed or (self._pacing.failures and self._entries):
                return True
            return time.monotonic() < max(self._pacing.not_before, self._rest_until)

    def _is_filling(self) -> bool:
        return len(self._entries) >= min(BATCH_ITEMS, self._capacity / 2)

    def _send(self, until: float = math.inf) -> None:
        while batch := self._next_batch(until):
            items = [entry.item for entry in batch]
            self._settle(batch, self._connections.request(batch[0].route, items, min(until, self.deadline())))

    def _next_batch(self, until: float) -> list[Entry]:
        with self._changed:
            while self._entries and (now := time.monotonic()) < until:
                first = next(iter(self._entries))
                if self._pacing.failures:
                    due = self._pacing.retry_at
                else:
                    due = max(
                        self._pacing.not_before, 0 if self._flushes or self._is_filling() else first.due
                    )
                if due <= now:
                    alike = (entry for entry in self._entries if entry.route == first.route)
                    return list(itertools.islice(alike, self._pacing.batch_items))
                self._changed.wait(min(due, until) - now)
            self._sending = False
            return []

    def _settle(self, batch: list[Entry], reply: Reply) -> bool:
        """Acts on the answer to a batch. False if the batch is to be sent again."""
        rejections = reply.body.get("rejected")
        with self._changed:
            # No answer in time may mean a batch too large for the link, which would never get through.
            if reply.status in (0, 408, 413) and len(batch) > 1:
                self._pacing.halve(len(batch))
                if reply.status == 413:
                    return False
            again = not isinstance(rejections, list) and self._pacing.should_retry(reply)
            if not again:
                refusals = _refusals(batch, reply)
                self._pacing.succeed()
                self._rest_until = 0
                self._remove([entry for _, refused in refusals for entry in refused], "lost")
                self._remove(batch, "stored")
        if again:
            self._note_failure(reply)
            return False
        for message, refused in refusals:
            self._alert("rejected", message, [entry.item for entry in refused])
        return True

    def _note_failure(self, reply: Reply) -> None:
        with self._changed:
            self._pacing.back_off(reply)
            is_first = self._pacing.failures == 1
            self._changed.notify_all()
        if is_first:
            self._alert("unreachable", f"{reply.summary}; the agent goes on, and its events are kept")

    def _rest(self, started: float) -> None:
        now = time.monotonic()
        self._rest_until = now + REST * (now - started)

    def _remove(self, entries: list[Entry], state: Literal["stored", "lost"]) -> None:
        for entry in entries:
            if entry.state == "queued":
                entry.state = state
                self._losses += state == "lost"
                self._entries.pop(entry, None)
        if self._flushes:
            self._changed.notify_all()


def _refusals(batch: list[Entry], reply: Reply) -> list[tuple[str, list[Entry]]]:
    """Each reason that the service gave, with the items that it concerns and that are still open."""
    rejections = reply.body.get("rejected")
    if isinstance(rejections, list):
        reasons = [
            (
                f"{each.get('field') or 'an item'} was rejected: {each.get('message')}",
                batch[index : index + 1],
            )
            for each in rejections
            if isinstance(each, dict) and isinstance(index := each.get("index"), int)
        ]
    else:
        reasons = [(reply.summary, batch)]
    still_open = [(why, [entry for entry in entries if entry.state == "queued"]) for why, entries in reasons]
    return [(why, entries) for why, entries in still_open if entries]
