"""A run, as the agent uses it."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, TypeVar, get_args, overload

from ._clean import EVENT, RUN, now, says_something
from ._errors import describe_error
from ._host import Host
from ._process import off_loop
from ._record import Record
from ._types import (
    Answer,
    Assessment,
    Call,
    Ending,
    Finding,
    Json,
    Judgement,
    Label,
    Next,
    Permission,
    Proposal,
    Role,
    Score,
    Signals,
)
from ._watch import Watched, arguments_of, watch

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = ParamSpec("P")
T = TypeVar("T")

Describe = Call | Callable[..., Call]
"""What a tool's calls mean: fixed fields, or a function of each result and its arguments."""


class Run:
    """One attempt at one task, or one conversation. No method raises, and only decisions wait."""

    def __init__(
        self, host: Host, fields: Json, gated: bool, earlier: Run | None = None, saved: Json | None = None
    ) -> None:
        self._host = host
        self._gated = gated
        self._described = dict(fields)
        self.id: str = self._described.pop("id", None) or str(uuid.uuid4())
        self.findings: list[Finding] = []
        """Those of the last decision."""
        self.feedback: str | None = None
        """For the next prompt, where the last answer was not accepted."""
        self._record: Record = Record(host, self.id, earlier._record if earlier else None)
        self._recoveries = 0
        self._halted_by: Literal["stop", "escalate"] | None = None
        if saved:
            self._load(saved)
        else:
            self._record.update({"at": now(), **self._described, **({"gated": True} if gated else {})})

    def __enter__(self) -> Run:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if not self._record.finished:
            self.finish(outcome="crashed" if error is not None and not self._halted_by else None)

    @property
    def control(self) -> bool:
        """Whether no score may hold this run back. Before the first decision, reading it asks the service."""
        record = self._record
        if record.fields.get("gated") and not record.stamp and "control" not in record.fields:
            record.assess()
        return bool(record.stamp.get("control", record.fields.get("control")))

    def tool(self, name: str, work: Callable[P, T], describe: Describe | None = None) -> Callable[P, T]:
        """Wraps a function, plain or async, so that each call is recorded. Its errors pass through."""

        def begin(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Watched:
            return self._begin(name, arguments_of(work, args, kwargs), describe, args, kwargs)

        return watch(work, begin)

    def record(self, **call: Unpack[Call]) -> None:
        """Records a call that was made in some other way."""
        self._add(self._host.clean(EVENT, call))

    def turn(self, role: Role, text: str) -> None:
        """Records what the user, the agent or the system said, after the calls so far."""
        with self._record.lock:
            given = {"role": role, "text": text, "after": len(self._record.events)}
            for turn in self._host.clean(RUN, {"turns": [given]}).get("turns", []):
                self._record.add_turn(turn)
                if role == "user":
                    self._recoveries, self._halted_by = 0, None

    def next(self) -> Next:
        """Ask after each call: is another step worth taking?"""
        return self._hear_next(self._record.assess())

    async def anext(self) -> Next:
        return self._hear_next(await off_loop(self._record.assess))

    def answer(
        self,
        confidence: float | None = None,
        *,
        result: object = None,
        signals: Signals | None = None,
        judgement: Judgement | None = None,
    ) -> Answer:
        """Ask when the agent thinks it is done: may it answer? `judgement` is your own judge's.

        The `result` is recorded as a draft. After `recover`, calls count as recovery.
        """
        self._say(confidence=confidence, result=result, signals=signals, judgement=judgement)
        return self._hear_answer(self._assess_answer())

    async def aanswer(
        self,
        confidence: float | None = None,
        *,
        result: object = None,
        signals: Signals | None = None,
        judgement: Judgement | None = None,
    ) -> Answer:
        self._say(confidence=confidence, result=result, signals=signals, judgement=judgement)
        return self._hear_answer(await off_loop(self._assess_answer))

    def propose(self, **call: Unpack[Proposal]) -> Permission:
        """Ask before a call: may it be made, or must a person be asked? Record their answer as `approved`."""
        return self._propose(call, [], judge=False)

    async def apropose(self, **call: Unpack[Proposal]) -> Permission:
        return await off_loop(lambda: self.propose(**call))

    @overload
    def judge(self, *, proposed: Proposal) -> Permission: ...

    @overload
    def judge(
        self, confidence: float | None = None, *, result: object = None, signals: Signals | None = None
    ) -> Answer: ...

    def judge(
        self, confidence: float | None = None, *, proposed: Proposal | None = None, **given: Any
    ) -> str:
        """As `propose` or `answer`, after asking the service's judge. They also decide without it."""
        if proposed is not None:
            return self._propose(proposed, [], judge=True)
        return self.answer(confidence, **given, judgement=self._judgement(confidence=confidence, **given))

    @overload
    async def ajudge(self, *, proposed: Proposal) -> Permission: ...

    @overload
    async def ajudge(
        self, confidence: float | None = None, *, result: object = None, signals: Signals | None = None
    ) -> Answer: ...

    async def ajudge(
        self, confidence: float | None = None, *, proposed: Proposal | None = None, **given: Any
    ) -> str:
        if proposed is not None:
            return await off_loop(lambda: self._propose(proposed, [], judge=True))
        judgement = await off_loop(lambda: self._judgement(confidence=confidence, **given))
        return await self.aanswer(confidence, **given, judgement=judgement)

    def assess(self) -> Assessment | None:
        """The scores, the findings and each call's reason. None while the service is away."""
        return self._record.assess(whole=True)

    async def aassess(self) -> Assessment | None:
        return await off_loop(self.assess)

    def finish(self, **ending: Unpack[Ending]) -> None:
        """Ends the run. `outcome` defaults to `stopped` if the last that it heard was to go no further."""
        given = self._host.clean(RUN, ending)
        with self._record.lock:
            self._record.finish({**({"outcome": "stopped"} if self._halted_by else {}), **given})

    def label(self, correct: bool | None, **options: Unpack[Label]) -> None:
        """Gives a verdict on this run. It should come from a test or a person, not from the agent."""
        self._host.label(self.id, correct, options)

    def retry(self) -> Run:
        """Finishes this run as a `failure`, if it is open, and begins the next attempt at its task."""
        if not self._record.finished:
            self.finish(outcome=None if self._halted_by else "failure")
        fields = {
            name: value for name, value in self._described.items() if name not in ("at", "previousFailure")
        }
        fields.update(task=fields.get("task", self.id), attempt=fields.get("attempt", 1) + 1)
        if self._record.stamp:
            fields["control"] = self._record.stamp["control"]
        return Run(self._host, fields, self._gated, earlier=self)

    def save(self) -> Json:
        """JSON, with which `Client.resume` goes on with this run in another process."""
        with self._record.lock:
            return {
                "agent": self._host.agent,
                "id": self.id,
                "gated": self._gated,
                "described": self._described,
                "recoveries": self._recoveries,
                "haltedBy": self._halted_by,
                "record": self._record.save(),
            }

    def _load(self, saved: Json) -> None:
        with self._record.lock:
            self._gated, self._described = saved["gated"], saved["described"]
            self._recoveries, self._halted_by = saved["recoveries"], saved["haltedBy"]
            self._record.load(saved["record"])

    def _begin(
        self,
        tool: str,
        asked: object,
        describe: Describe | None,
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any],
        approved: bool | None = None,
    ) -> Watched:
        clean = self._host.clean
        # Copied now, since the tool may change its arguments.
        begun = clean(EVENT, {"tool": tool, "args": asked, "approved": approved})

        def end(call: Watched) -> None:
            seen: Json = {"output": call.result, "cost": call.seconds if self._host.time_tools else None}
            if isinstance(call.result, list | set):
                seen["matches"] = len(call.result)
            try:
                if not callable(describe):
                    seen.update(describe or {})
                elif not call.failed:
                    seen.update(describe(call.result, *args, **kwargs))
            except Exception as error:
                self._host.alert("invalid", f"describing a call of {tool} failed: {describe_error(error)}")
            if call.failed:
                seen.update(status="error", output=call.result, matches=None)
            kept = {name: value for name, value in begun.items() if name not in seen}
            self._add({**kept, **clean(EVENT, seen)})

        return Watched(end)

    def _add(self, event: Json) -> None:
        if not says_something(event):
            self._host.alert("invalid", 'a call was not recorded: it needs "tool" or "confidence"', [event])
            return
        if event.get("approved") is False:
            event = {"status": "rejected", **event}
        with self._record.lock:
            self._halted_by = None
            self._record.append({"recovery": True, **event} if self._recoveries else event)

    def _propose(self, call: Mapping[str, object], pending: list[Json], judge: bool) -> Permission:
        """The `pending` calls are about to be made too. This one joins them."""
        proposed = self._host.clean(EVENT, call)
        permission = self._record.propose(proposed, pending)
        pending.append({**proposed, "status": "ok"})
        if (
            judge
            and permission == "allow"
            and self._record.judge({"proposed": proposed}).get("proposed") == "ask"
        ):
            return "ask"
        return permission

    def _judgement(self, **given: object) -> Judgement | None:
        judgement: Judgement | None = self._record.judge(self._host.clean(RUN, given)).get("judgement")
        return judgement

    def _assess_answer(self) -> Assessment | None:
        assessment = self._record.assess()
        is_withheld = assessment and assessment.get("withheld") and assessment["answer"] != "accept"
        return (self.assess() if is_withheld else None) or assessment

    def _say(self, **given: object) -> None:
        said = self._host.clean(RUN, given)
        record = self._record
        with record.lock:
            if "signals" in said:
                record.update({"signals": said.pop("signals")})
            # As an event, since recovery will replace the run's own fields.
            if "result" in said:
                judgement = said.pop("judgement", None)
                said = {**{k: v for k, v in record.said.items() if k != "judgement"}, **said}
                draft = {
                    "runConfidence": said.get("confidence"),
                    "signals": record.fields.get("signals"),
                    "judgement": judgement,
                }
                self._add({"draft": said["result"], **{k: v for k, v in draft.items() if v is not None}})
            record.say(said)

    def _hear_next(self, assessment: Assessment | None) -> Next:
        step = assessment["next"] if assessment else "continue"
        self.findings = assessment["findings"] if assessment else []
        if step != "continue" and not self._halted_by:
            self._record.note_decision({"question": "next", "action": step})
        self._halted_by = step if self._gated and step != "continue" else None
        return step

    def _hear_answer(self, assessment: Assessment | None) -> Answer:
        answer = assessment["answer"] if assessment else "accept"
        self.findings = assessment["findings"] if assessment else []
        self.feedback = assessment.get("feedback") if assessment else None
        by_score = assessment is not None and assessment["decidedBy"] in get_args(Score)
        if assessment and assessment["decidedBy"] != "question":
            given = {**self._record.fields, **self._record.said, "judgement": assessment.get("judgement")}
            heard = {"action": answer, "decidedBy": assessment["decidedBy"], "gate": assessment.get("gate")}
            known = [field for field in ("result", "signals", "judgement") if given.get(field) is not None]
            asked = {"question": "answer", "confidence": given.get("confidence"), "known": known}
            self._record.note_decision({k: v for k, v in {**asked, **heard}.items() if v is not None})
        # How the task then ends is up to whoever takes it over, and says nothing of this run.
        self._halted_by = answer if self._gated and answer == "escalate" and by_score else None
        self._recoveries += self._gated and answer == "recover"
        return answer
