"""Wrapped tools, and what becomes of the values that they take and give."""

import asyncio
import dataclasses
import enum
import inspect
import json
import subprocess
import sys
from collections import namedtuple
from datetime import date, datetime, timezone
from pathlib import PurePosixPath

import pytest


def test_a_wrapped_tool_keeps_its_name_signature_and_sort(client):
    async def search(query: str, limit: int = 3):
        """Searches."""

    wrapped = client.start().tool("search", search)
    assert inspect.iscoroutinefunction(wrapped)
    assert inspect.signature(wrapped) == inspect.signature(search)
    assert (wrapped.__name__, wrapped.__doc__) == ("search", "Searches.")


def test_results_pass_through_every_sort_of_function(client, stored):
    async def later():
        return ["a"]

    async def stream():
        yield "a"

    async def work():
        assert run.tool("plain", lambda: ["a"])() == ["a"]
        assert await run.tool("async", later)() == ["a"]
        assert await run.tool("coroutine", lambda: later())() == ["a"]
        assert await run.tool("task", lambda: asyncio.ensure_future(later()))() == ["a"]
        assert list(run.tool("generator", lambda: (part for part in "a"))()) == ["a"]
        assert [part async for part in run.tool("stream", stream)()] == ["a"]

    run = client.start()
    asyncio.run(work())
    assert [(event["output"], event["matches"]) for event in stored(run)["events"]] == [(["a"], 1)] * 6


def test_errors_and_cancellation_are_recorded_and_pass_through(client, stored):
    error = OSError("no such file")

    def fail():
        raise error

    def fail_midway():
        yield 1
        raise error

    async def cancelled():
        task = asyncio.ensure_future(run.tool("wait", asyncio.sleep)(60))
        await asyncio.sleep(0)
        task.cancel()
        await task

    run = client.start()
    with pytest.raises(OSError, match="no such file") as raised:
        run.tool("read", fail, {"kind": "read"})()
    assert raised.value is error
    with pytest.raises(OSError, match="no such file"):
        list(run.tool("list", fail_midway)())
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled())

    events = stored(run)["events"]
    assert [event["status"] for event in events] == ["error"] * 3
    assert [event["output"] for event in events] == ["OSError: no such file"] * 2 + ["CancelledError"]
    assert events[0]["kind"] == "read"


def test_a_generator_that_is_left_early_is_recorded_as_far_as_it_got(client, stored):
    run = client.start()
    parts = run.tool("list", lambda: (n for n in range(9)))()
    next(parts)
    parts.close()
    (event,) = stored(run)["events"]
    assert (event["output"], event.get("status")) == ([0], None)


def test_arguments_are_named_and_copied_before_the_tool_changes_them(connect, service, agent):
    with connect() as client:
        run = client.start()
        take = run.tool("take", lambda names, count: names.clear())
        take(["a"], 1)
        take(count=1, names=["a"])
    for event in service.run(agent, run.id)["events"]:
        assert event["args"] == {"names": ["a"], "count": 1}
        assert "cost" not in event


def test_describe_adds_fields_and_its_faults_cost_only_those(client, stored, errors):
    run = client.start()
    run.tool("find", lambda word: [PurePosixPath("a.py")], lambda hits, word: {"hits": hits, "args": None})(
        "a"
    )
    assert run.tool("find", lambda: "found", lambda _: 1 / 0)() == "found"
    described, plain = stored(run)["events"]
    assert (described["hits"], described.get("args"), plain["output"]) == (["a.py"], None, "found")
    assert "ZeroDivisionError" in str(errors[0])


@dataclasses.dataclass
class Page:
    url: str
    token: str = dataclasses.field(default="secret", repr=False)


class Plain:
    def __init__(self):
        self.name, self._own = "a", "b"


def circular():
    value = {"n": 1}
    value["self"] = value
    return value


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Page("u"), {"url": "u"}),
        (Plain(), {"name": "a"}),
        (namedtuple("Hit", "path")("a"), {"path": "a"}),
        (enum.Enum("Colour", {"RED": "red"}).RED, "red"),
        ((date(2026, 1, 2), PurePosixPath("a/b"), b"abc"), ["2026-01-02", "a/b", "3 bytes"]),
        ({1: {2}, "nan": float("nan"), "big": 2**64}, {"1": [2], "nan": None, "big": str(2**64)}),
        (circular(), {"n": 1, "self": "…"}),
        (iter([1]), "list_iterator"),
        ("a\0b\ud800", "a\ufffdb\ufffd"),
    ],
)
def test_any_value_is_stored_as_json(client, stored, errors, value, expected):
    run = client.start()
    run.record(tool="get", output=value)
    assert stored(run)["events"][0]["output"] == expected
    assert errors == []


def test_a_failed_process_is_read_as_a_failed_check(client):
    run = client.start(requires=["test"])
    command = [sys.executable, "-c", "raise SystemExit('1 test failed')"]
    run.tool("test", lambda: subprocess.run(command, capture_output=True))()
    assert run.answer() == "recover"
    assert "check_failed" in [finding["code"] for finding in run.findings]


def test_huge_and_deep_values_are_cut_as_the_service_cuts_them(client, stored, service, agent):
    deep = []
    for _ in range(5000):
        deep = [deep]
    event = {"tool": "read", "args": {"text": "é" * 5000}, "output": "start" + "😀" * 9000 + "end"}
    run = client.start()
    run.record(**event)
    run.record(tool="list", args=deep, output=range(10**12), metadata=deep)
    service.call("POST", "/v1/runs", {"agent": agent, "id": "direct", "events": [event]})

    ours, _ = stored(run)["events"]
    assert ours.items() >= service.run(agent, "direct")["events"][0].items()


def test_a_large_value_keeps_its_real_end_and_the_cut_is_told(client, stored, errors):
    lines = [f"ok {n}" for n in range(6000)] + ["3 failed"]
    run = client.start()
    run.record(tool="check", output=lines, metadata={"first": 1, "lines": lines, "last": 2})
    event = stored(run)["events"][0]
    assert event["output"].startswith('["ok 0"')
    assert event["output"].endswith('"3 failed"]')
    first, kept, last = event["metadata"].values()
    assert (first, kept[0], "…" in kept, kept[-1], last) == (1, "ok 0", True, "3 failed", 2)
    assert [error.kind for error in errors] == ["invalid", "invalid"]


def test_keys_are_redacted_with_no_entry_lost(connect, stored):
    client = connect(redact=lambda text, _: "[mail]" if "@" in text else text)
    run = client.start()
    run.record(tool="users", output={"ann@example.com": 1, "bob@example.com": 2})
    assert client.flush()
    assert stored(run)["events"][0]["output"] == {"[mail]": 1, "[mail] (2)": 2}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("confidence", 85),
        ("confidence", True),
        ("cost", float("inf")),
        ("matches", 1.5),
        ("kind", "guess"),
        ("hits", "a.py"),
        ("hits", [None]),
        ("recovery", "no"),
        ("id", "a\nb"),
        ("at", "yesterday"),
        ("at", datetime(2200, 1, 1, tzinfo=timezone.utc)),
        ("signals", [1]),
        ("confidance", 0.5),
    ],
)
def test_a_faulty_field_is_told_and_left_out_and_the_call_is_kept(client, stored, errors, field, value):
    run = client.start()
    run.record(tool="grep", **{field: value})
    assert stored(run)["events"][0].keys() == {"tool", "seq", "id", "at"}
    assert [(error.kind, field in str(error)) for error in errors] == [("invalid", True)]


def test_faulty_signals_are_left_out_one_by_one(client, stored, errors):
    run = client.start(signals={"nan": float("nan"), "none": None, **{f"s{n}": n for n in range(60)}})
    run.finish(signals={f"t{n}": n for n in range(9)})
    assert len(stored(run)["signals"]) == 64
    assert [error.kind for error in errors] == ["invalid"] * 2


def test_a_call_that_says_nothing_is_told(client, stored, errors):
    run = client.start()
    run.record(args="a")
    assert stored(run)["events"] == []
    assert errors[0].items == [{"args": "a"}]


@pytest.mark.parametrize(("before", "after"), [(990, 9000), (9000, 985), (1990, 9000)])
def test_a_key_that_runs_past_what_is_stored_is_masked(client, stored, before, after):
    secret = "Zx81Qm4TtV0aPLk93BnWe7RcY2uHs6JdF5oG"
    long = f"{'. ' * before}ghp_{secret} {'. ' * after}"
    run = client.start(goal=long)
    run.turn("user", long)
    run.record(tool="cat", args=long, output=long)
    run.finish(result=long)
    assert client.flush()
    held = json.dumps(stored(run))
    assert ". . ." in held
    assert [part for part in (secret[:8], secret[-8:]) if part in held] == []


def test_no_secret_leaves_the_process(connect, proxy, errors):
    def redact(text, key):
        if "poison" in text:
            raise ValueError("cannot clear this")
        return "[hidden]" if key == "password" else text.replace("sk-12345678", "[key]")

    def log_in(user, password):
        raise PermissionError("sk-12345678 is not valid")

    key = "sk-12345678"
    client = connect(url=proxy.url, redact=redact)
    run = client.start(goal=key, scope=[key], metadata={"deep": [Page(key)]})
    with pytest.raises(PermissionError):
        run.tool("log_in", log_in)("ann", "hunter2")
    run.record(tool="read", args="x" * 3995 + key, target=key, hits=[key], output=f"poison {key}")
    run.answer(result={"key": key})
    run.assess()
    client.choose([run, {"result": key, "events": [{"tool": "read", "args": key}]}])
    run.label(True, note=key)
    assert client.flush()

    sent = json.dumps([request["body"] for request in proxy.requests])
    assert "[key] is not valid" in sent
    assert [word for word in ("sk-", "hunter2", "poison") if word in sent] == []
    assert [str(error) for error in errors] == ['"output" was left out: ValueError: cannot clear this']
