"""The client of one agent."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from . import _limits as limits
from ._clean import EVENT, RUN, Cleaner, says_something
from ._connection import Connections
from ._errors import Alert, ClientError
from ._host import Host
from ._outbox import Outbox
from ._process import off_loop
from ._run import Run
from ._thresholds import ThresholdsCache
from ._types import Attempt, Choice, Json, Label, Redact, Score, Start, Thresholds

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Sockets and locks refuse an endless wait.
LONGEST_WAIT = 86_400.0


def connect(
    agent: str,
    *,
    url: str | None = None,
    key: str | None = None,
    version: str | None = None,
    environment: str | None = None,
    redact: Redact | None = None,
    on_error: Callable[[ClientError], object] | None = None,
    time_tools: bool = False,
    timeout: float = 5.0,
    judge_timeout: float = 20.0,
    refresh_interval: float = 60.0,
    max_queue: int = 10_000,
) -> Client:
    """Gives a client at once. The first request opens the connection.

    Args:
        agent: The name that this agent's runs are calibrated under.
        url: Default: `CALIBRANT_URL`, else `http://127.0.0.1:8787`.
        key: An API key. Default: `CALIBRANT_KEY`.
        version: The agent's release or model. It is stamped on each run, and chooses the policy.
        environment: Default: `production`. Runs in `test` are never fitted on.
        redact: Called on all free text before it is cut or sent, with the field or key that holds it.
        on_error: Told of everything that goes wrong, on any thread. Default: one warning of each kind.
        time_tools: Whether a wrapped tool's `cost` is the seconds that it took. By default it is 1.
        timeout: The longest wait for a decision, in seconds, and the default for `flush` and `close`.
        judge_timeout: How much longer `judge` waits. Keep it at the service's `--judge-timeout`.
        refresh_interval: The seconds after which `thresholds` checks for new ones.
        max_queue: How many items may wait to be sent. Any more are dropped.
    """
    alert = Alert(on_error)
    clean = Cleaner(redact, alert)
    connections = Connections(
        str(url or os.environ.get("CALIBRANT_URL") or "http://127.0.0.1:8787"),
        (os.environ.get("CALIBRANT_KEY", "") if key is None else key).strip(),
    )
    timeout = min(timeout, LONGEST_WAIT)
    outbox = Outbox(connections, timeout, max_queue, alert)
    host = Host(str(agent), time_tools, min(judge_timeout, LONGEST_WAIT), clean, alert, outbox)
    shared = clean(RUN, {"version": version, "environment": environment})
    return Client(host, shared, ThresholdsCache(host, shared.get("version"), refresh_interval), timeout)


class Client:
    """From `connect`. Threads and tasks may share it, and it goes on working in a forked child."""

    def __init__(self, host: Host, shared: Json, thresholds: ThresholdsCache, timeout: float) -> None:
        self._host = host
        self._shared = shared
        self._thresholds = thresholds
        self._timeout = timeout

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Client:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def start(self, *, gated: bool = True, **fields: Unpack[Start]) -> Run:
        """Begins a run, whose `id` must be new. `gated=False` is for one that only records."""
        return Run(self._host, {**self._shared, **self._host.clean(RUN, fields)}, bool(gated))

    def resume(self, saved: Json) -> Run:
        """Goes on with a run from `Run.save`. It raises `ValueError` if it is given anything else."""
        if not isinstance(saved, Mapping) or saved.get("agent") != self._host.agent or "record" not in saved:
            raise ValueError(
                f'resume takes what run.save() gave, for a run of the agent "{self._host.agent}"'
            )
        return Run(self._host, {"id": saved["id"]}, saved["gated"], saved=saved)

    def label(self, run: str, correct: bool | None, **options: Unpack[Label]) -> None:
        """Gives a verdict on any run of this agent, by its id. None means "could not tell"."""
        self._host.label(run, correct, options)

    def choose(self, attempts: Sequence[Run | Attempt]) -> Choice:
        """Which of 1 to 32 attempts at one task to answer with, oldest first, and whether to make another.

        While the service is away it accepts the newest. There is no answer to give for a faulty list, so
        unlike the rest of the client this raises `ValueError`.
        """
        return self._choose(self._posted(attempts))

    async def achoose(self, attempts: Sequence[Run | Attempt]) -> Choice:
        posted = self._posted(attempts)
        return await off_loop(lambda: self._choose(posted))

    def thresholds(self, score: Score = "reported", intent: str | None = None) -> Thresholds:
        """The numbers for an agent's own `if`. Only the first call for a score and an intent waits."""
        return self._thresholds.get((score, intent))

    async def athresholds(self, score: Score = "reported", intent: str | None = None) -> Thresholds:
        return await off_loop(lambda: self.thresholds(score, intent))

    def refresh(self) -> bool:
        """Checks for new thresholds now. False if the service gave none."""
        return self._thresholds.refresh()

    def flush(self, timeout: float | None = None) -> bool:
        """Sends what is queued. False if time ran out, or if any item was lost since the last flush."""
        return self._host.outbox.flush(self._wait(timeout))

    async def aflush(self, timeout: float | None = None) -> bool:
        return await off_loop(lambda: self.flush(timeout))

    def close(self, timeout: float | None = None) -> bool:
        """Flushes, drops what is left, and stops."""
        return self._host.outbox.close(self._wait(timeout))

    async def aclose(self, timeout: float | None = None) -> bool:
        return await off_loop(lambda: self.close(timeout))

    def _wait(self, timeout: float | None) -> float:
        return self._timeout if timeout is None else min(timeout, LONGEST_WAIT)

    def _posted(self, attempts: Sequence[Run | Attempt]) -> list[Json]:
        fits = isinstance(attempts, Sequence) and 1 <= len(attempts) <= limits.ATTEMPTS
        if not fits or not all(isinstance(attempt, Run | Mapping) for attempt in attempts):
            raise ValueError(
                f"choose takes a list of 1 to {limits.ATTEMPTS} attempts at one task, oldest first"
            )
        return [self._attempt(attempt) for attempt in attempts]

    def _attempt(self, attempt: Run | Attempt) -> Json:
        if isinstance(attempt, Run):
            with attempt._record.lock:
                return attempt._record.whole()
        clean = self._host.clean
        events = [clean(EVENT, event) for event in attempt.get("events") or ()]
        fields = clean(RUN, {**attempt, "events": None})
        return {**self._shared, **fields, "events": list(filter(says_something, events))}

    def _choose(self, attempts: list[Json]) -> Choice:
        agent, outbox = self._host.agent, self._host.outbox
        reply = outbox.ask("/v1/choose", {"agent": agent, "attempts": attempts}, outbox.deadline())
        if reply.status == 200 and reply.body.get("best") in range(len(attempts)):
            return cast(Choice, reply.body)
        if not reply.is_outage:
            self._host.alert("unreachable", f"{reply.summary}, with no choice; the newest attempt is taken")
        return {"agent": agent, "policy": 0, "best": len(attempts) - 1, "next": "accept", "attempts": []}
