"""One run as the service is to hold it: its fields and events, and how much of them has arrived."""

import os
import threading
import uuid
from typing import cast, get_args

from . import _limits as limits
from ._clean import now
from ._host import Host
from ._outbox import Entry
from ._process import reset_on_fork
from ._types import Answer, Assessment, Json, Next, Permission


class Record:
    """Hold `lock` for everything but `assess`, `propose` and `judge`, which wait for the service."""

    def __init__(self, host: Host, run_id: str, earlier: "Record | None") -> None:
        self.lock = threading.RLock()
        self.id = run_id
        self.fields: Json = {}
        self.said: Json = {}
        """What was given to `answer`, which holds only until the next call or the user's next turn."""
        self.stamp: Json = {}
        """The run's `policy` and `control`, once the service has told them."""
        self.finished = False
        self._host = host
        self.events: list[Json] = []
        self._id_suffix = ""
        self._unposted: Json = {}
        self._entries: list[Entry] = []
        # The service compares a retry's failure with that of the attempt before, so it needs that too.
        self._earlier = earlier._entries[:] if earlier else []
        self._is_known = False
        self._revision = 0
        self._latest: tuple[int, Assessment] | None = None
        reset_on_fork(self)

    def _after_fork(self) -> None:
        self.lock = threading.RLock()
        # Parent and child count on from the same number.
        self._id_suffix = f".{os.getpid()}"

    def save(self) -> Json:
        return {
            "fields": dict(self.fields),
            "said": dict(self.said),
            "stamp": self.stamp,
            "finished": self.finished,
            "events": self.events[:],
            "unsent": [entry.item for entry in self._entries if entry.state == "queued"],
        }

    def load(self, saved: Json) -> None:
        self.fields, self.said, self.events = dict(saved["fields"]), dict(saved["said"]), saved["events"][:]
        self.stamp, self.finished = saved["stamp"], saved["finished"]
        # It may be resumed twice, as when a request is retried. Neither's calls may pass for resends.
        self._id_suffix = f".{uuid.uuid4().hex[:8]}"
        # The next decision needs these, which the other process may never get to send.
        for item in saved["unsent"]:
            self._post(item)
        # A second `start` has posted a later time.
        self.update({"at": self.fields["at"]})

    def update(self, changes: Json) -> None:
        if "signals" in changes:
            signals = self._host.clean.merge_signals(self.fields.get("signals", {}), changes["signals"])
            changes = {**changes, "signals": signals}
        if "turns" in changes:
            changes = {**changes, "turns": self._with_turns(changes["turns"])}
        self.fields.update(changes)
        self._unposted.update(changes)
        self._post({})

    def add_turn(self, turn: Json) -> None:
        # With any like it, or the service would take it for a resend.
        turns = [other for other in self.fields.get("turns", []) if other == turn] + [turn]
        self.fields["turns"] = self._with_turns(turns)
        if turn["role"] == "user":
            self.said = {}
        self._unposted["turns"] = self.fields["turns"] if "turns" in self._unposted else turns
        self._post({})

    def _with_turns(self, later: list[Json]) -> list[Json]:
        """Merges as the service does."""
        turns = list(self.fields.get("turns", []))
        unmatched = turns[:]
        for turn in later:
            if turn in unmatched:
                unmatched.remove(turn)
            else:
                turns.append(turn)
        if len(turns) > limits.RUN_TURNS:
            self._host.alert("invalid", f"turns past the first {limits.RUN_TURNS:,} were left out")
        return turns[: limits.RUN_TURNS]

    def say(self, said: Json) -> None:
        if not said.items() <= self.said.items():
            self.said.update(said)
            self._revision += 1

    def append(self, event: Json) -> None:
        seq = len(self.events) + 1
        event = {"id": f"{seq}{self._id_suffix}", "at": now(), **event, "seq": seq}
        self.said = {}
        if seq > limits.RUN_EVENTS:
            self._host.outbox.drop(Entry("/v1/runs", self._item({"events": [event]})), "its run is full")
            self._exempt()
            return
        self.events.append(event)
        self._post({"events": [event]})
        if "approved" in event:
            self._host.label(self.id, event["approved"], {"event": event["id"], "source": "human"})

    def note_decision(self, decision: Json) -> None:
        """Only a run that obeys has decisions. Recording one changes no assessment."""
        with self.lock:
            earlier = self.fields.get("decisions", [])
            if not self.fields.get("gated") or len(earlier) >= limits.RUN_DECISIONS:
                return
            revision = self._revision
            self.update({"decisions": [*earlier, {"after": len(self.events), **decision}]})
            self._revision = revision

    def finish(self, ending: Json) -> None:
        self._check_entries()
        # Whole again, in case an earlier request that timed out was stored after a later one.
        self._unposted.update(self.fields)
        self.update({**self.said, **ending})
        self.said = {}
        self.finished = True

    def whole(self) -> Json:
        return self._item({**self.fields, **self.stamp, **self.said, "events": self.events[:]})

    def propose(self, call: Json, pending: list[Json]) -> Permission:
        """Only an earlier call like this one can make it `ask`, so most calls need no request."""
        with self.lock:
            alike = [event for event in self.events + pending if _is_alike(event, call)]
        if not alike:
            return "allow"
        events = [{**event, "seq": seq, "id": str(seq)} for seq, event in enumerate(alike)]
        outbox = self._host.outbox
        reply = outbox.ask("/v1/assess", self._item({"events": events, "proposed": call}), outbox.deadline())
        return "ask" if reply.body.get("proposed") == "ask" else "allow"

    def judge(self, asked: Json) -> Json:
        """The assessment of the run with this answer or proposed call, or nothing."""
        with self.lock:
            posted = {name: value for name, value in self.whole().items() if name != "judgement"}
        outbox, policy = self._host.outbox, f"&policy={posted['policy']}" if "policy" in posted else ""
        deadline = outbox.deadline() + self._host.judge_timeout
        reply = outbox.ask_slowly(f"/v1/assess?judge=true{policy}", {**posted, **asked}, deadline)
        if reply.status != 200:
            self._host.alert("unreachable", f"{reply.summary}; deciding without the judge")
        return reply.body

    def assess(self, *, whole: bool = False) -> Assessment | None:
        """None if the service gives no assessment. `whole` asks for every call's score."""
        outbox = self._host.outbox
        deadline = outbox.deadline()
        with self.lock:
            self._check_entries()
            if self._latest and self._latest[0] == self._revision and not whole:
                return self._latest[1]
            if self._unposted:
                self._post({})
            revision, entries = self._revision, self._earlier + self._entries
            last = self.events[-1] if self.events else {}
            # A stored confidence cannot be taken back when the run goes on, so one that no draft holds
            # is assessed without being stored.
            unstored = self.said.get("confidence") not in (None, last.get("runConfidence"))
            posted = self.whole() if whole or unstored or "judgement" in self.said else None

        if posted is None:
            reply = outbox.deliver(entries, deadline, assess=self._item({}))
            listed = reply.body.get("assessments")
            found = listed if isinstance(listed, list) else []
        else:
            if any(entry.state == "queued" for entry in self._earlier):
                outbox.deliver(self._earlier, deadline)
            query = f"?policy={posted['policy']}" if "policy" in posted else ""
            reply = outbox.ask(f"/v1/assess{query}", posted, deadline)
            found = [reply.body]
        assessment = next((cast(Assessment, each) for each in found if _is_assessment(each, self.id)), None)

        with self.lock:
            self._check_entries()
            if assessment is None:
                self._exempt()
            else:
                self._latest = (revision, assessment)
                self._take_stamp(assessment, is_stored=posted is None)
        if assessment is None and not reply.is_outage:
            self._host.alert("unreachable", f"{reply.summary}, with no assessment; the agent goes on")
        if assessment and assessment.get("withheld") and assessment["findings"]:
            # Without a key, the service quotes only a run that it is sent whole.
            return self.assess(whole=True) or assessment
        return assessment

    def _take_stamp(self, assessment: Assessment, *, is_stored: bool) -> None:
        if self.fields.get("gated") and not self.stamp:
            self.stamp = {"policy": assessment["policy"], "control": assessment["control"]}
            if not is_stored:
                self.update(self.stamp)

    def _check_entries(self) -> None:
        """A decision on a run with calls missing is not the one that its policy would have made."""
        lost = [entry for entry in self._entries if entry.state == "lost"]
        self._entries = [entry for entry in self._entries if entry.state == "queued"]
        if lost:
            self._unposted.update(self.fields)
            self._exempt()

    def _exempt(self) -> None:
        """Says that the run could not obey, so that it counts neither as gated nor as a fair sample.

        A control run stays one, since no gate would have held it back.
        """
        if self.finished or not self.fields.get("gated"):
            return
        mark = {"gated": False, "control": self.stamp.get("control", self.fields.get("control", False))}
        # Otherwise the service would stamp the run, when it is back, with a policy that it never heard of.
        for entry in self._entries:
            if "gated" in entry.item:
                entry.item = {**entry.item, **mark}
        self.fields.update(mark)
        self._unposted.update(mark)
        # If the service has the run or will get it, it must get this too, however full the queue is.
        if self._is_known:
            self._post({}, past_capacity=True)

    def _post(self, more: Json, *, past_capacity: bool = False) -> None:
        self._revision += 1
        item = self._item({**self._unposted, **more})
        entry = self._host.outbox.add("/v1/runs", item, past_capacity=past_capacity)
        if entry.state != "lost":
            self._entries.append(entry)
            self._unposted = {}
            self._is_known = True
        elif more:
            self._exempt()

    def _item(self, fields: Json) -> Json:
        return {"agent": self._host.agent, "id": self.id, **fields}


def _is_alike(event: Json, call: Json) -> bool:
    """Looser than the service's own test, which passes over spacing and incidental arguments."""
    if event.get("tool") != call.get("tool"):
        return False
    given, asked = (each if isinstance(each, dict) else {} for each in (event.get("args"), call.get("args")))
    shared = (
        "".join(str(given[name]).split()) == "".join(str(asked[name]).split())
        for name in given.keys() & asked
    )
    return not given or not asked or any(shared)


def _is_assessment(body: object, run_id: str) -> bool:
    return (
        isinstance(body, dict)
        and body.get("run") == run_id
        and body.get("next") in get_args(Next)
        and body.get("answer") in get_args(Answer)
        and body.keys() >= {"policy", "control", "decidedBy", "findings"}
    )
