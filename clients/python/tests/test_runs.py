"""Decisions and what they leave behind, against the real service."""

import asyncio

import pytest
from servers import Service


def test_a_run_is_stored_with_its_stamp_calls_result_and_label(connect, service, agent, errors):
    with connect(version="v2", environment="staging") as client:
        run = client.start(goal="Where is the cache?", id="r1")
        paths = run.tool("find", lambda word: [f"src/{word}.py"])("cache")
        run.tool("read", lambda path: "class Cache")(paths[0])
        assert run.next() == "continue"
        assert run.answer(result=paths[0]) == "accept"
        run.finish()
        run.label(True, source="test", note="by the suite")

    held = service.run(agent, "r1")
    expected = {"policy": 0, "control": False, "gated": True, "version": "v2", "environment": "staging"}
    assert (
        held.items() >= {**expected, "result": "src/cache.py", "correct": True, "labelledBy": "test"}.items()
    )
    find, _, draft = held["events"]
    assert find.items() >= {"tool": "find", "args": "cache", "output": paths, "matches": 1}.items()
    assert draft.keys() == {"seq", "id", "at", "draft"}
    assert "outcome" not in held
    assert errors == []


def test_a_decision_is_one_request_on_one_connection_with_the_calls_not_yet_sent(connect, proxy, monkeypatch):
    monkeypatch.setattr("calibrant._outbox.LINGER", 60)
    run = connect(url=proxy.url).start()
    run.record(tool="grep", args="a")
    run.record(tool="grep", args="b")
    assert proxy.requests == []
    run.next()
    run.answer()
    run.record(tool="grep", args="c")
    run.next()

    sent = [
        [event["args"] for item in each["body"] for event in item.get("events", [])]
        for each in proxy.requests
    ]
    assert sent == [["a", "b"], ["c"]]
    assert {each["path"] for each in proxy.requests} == {"/v1/runs?assess=true"}
    assert len({each["client_address"] for each in proxy.requests}) == 1


def test_a_decision_follows_calls_that_were_sent_before_it(client, service, agent):
    service.set(agent, defaultStop=0.4)
    run = client.start()
    run.record(tool="grep", args="a", matches=0)
    assert client.flush()
    assert run.next() == "stop"


def test_calls_after_recover_are_recovery_and_the_first_answer_stays_as_a_draft(client, stored):
    run = client.start(goal="Where is the cache?")
    run.record(tool="grep", args="cach", matches=0)
    assert run.answer(0.3, result="main.py", signals={"logprob": -2, "judge": 1}) == "recover"
    run.record(tool="grep", args="cache", hits=["cache.py"])
    run.finish(signals={"judge": 3})

    held = stored(run)
    assert [event.get("recovery") for event in held["events"]] == [None, None, True]
    draft = {"draft": "main.py", "runConfidence": 0.3, "signals": {"logprob": -2, "judge": 1}}
    assert held["events"][1].items() >= draft.items()
    assert held["signals"] == {"logprob": -2, "judge": 3}
    assert not held.keys() & {"result", "confidence"}


def test_a_confidence_alone_decides_and_holds_only_until_the_next_call(client, stored):
    run = client.start()
    assert run.answer(0.9) == "accept"
    assert run.answer(0.2) == "recover"
    run.record(tool="grep", args="cache", confidence=0.8)
    assert run.assess()["scores"]["reported"] == 0.8
    run.finish()
    assert "confidence" not in stored(run)

    kept = client.start()
    kept.answer(0.9)
    kept.finish()
    assert stored(kept).items() >= {"confidence": 0.9, "policy": 0, "control": False}.items()


def test_a_stopped_run_ends_as_stopped_unless_it_went_on_or_says_otherwise(client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    stopped, went_on, crashed = runs = [client.start() for _ in range(3)]
    for run in runs:
        run.record(tool="grep", args="a", matches=0)
        assert run.next() == "stop"
    went_on.record(tool="grep", args="b", matches=1)
    stopped.finish()
    went_on.finish()
    crashed.finish(outcome="crashed")
    assert [stored(run).get("outcome") for run in runs] == ["stopped", None, "crashed"]


def test_a_run_that_is_handed_over_ends_as_stopped(client, stored, service, agent):
    history = [
        {"agent": agent, "id": f"old{n}", "confidence": 0.9 if n % 2 else 0.1, "correct": n % 2 == 1}
        for n in range(400)
    ]
    service.call("POST", "/v1/runs", history)
    service.set(agent, wrongAnswerCost=100, handOverCost=2, recoveryCost=50)
    policy = service.call("POST", f"/v1/agents/{agent}/fit")["policy"]

    run = client.start()
    assert run.answer(0.1, result="a guess") == "escalate"
    run.finish()
    assert stored(run)["outcome"] == "stopped"
    assert stored(run)["policy"] >= policy


def test_a_control_run_is_not_held_back_and_nor_is_its_retry(client, stored, service, agent):
    service.set(agent, controlShare=1, defaultStop=0.4)
    run = client.start()
    assert run.control
    run.record(tool="grep", args="a", matches=0)
    assert (run.next(), run.answer()) == ("continue", "accept")
    service.set(agent, controlShare=0)
    assert stored(run.retry())["control"] is True


def test_a_run_that_only_records_has_no_stamp_and_no_marks(client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    run = client.start(gated=False)
    run.record(tool="grep", args="a", matches=0)
    assert run.answer() == "recover"
    run.record(tool="grep", args="b", matches=0)
    assert run.next() == "stop"
    run.finish()
    held = stored(run)
    assert not held.keys() & {"policy", "control", "gated", "outcome"}
    assert "recovery" not in held["events"][1]


@pytest.mark.parametrize("confidence", [None, 0.5])
def test_a_retry_that_fails_as_the_attempt_before_did_escalates(client, stored, confidence):
    def fail(run):
        run.record(tool="edit", target="cache.py")
        run.record(tool="test", status="failed", output="AssertionError: 1 != 2")

    first = client.start(goal="Fix the cache")
    fail(first)
    second = first.retry()
    fail(second)
    assert second.answer(confidence) == "escalate"
    assert "no_progress" in [finding["code"] for finding in second.findings]
    assert stored(first)["outcome"] == "failure"
    assert stored(second).items() >= {"task": first.id, "attempt": 2, "goal": "Fix the cache"}.items()


def test_a_run_as_a_context_is_finished_and_lets_the_error_through(client, stored):
    with pytest.raises(KeyError), client.start() as run:
        raise KeyError("the agent's own")
    assert stored(run)["outcome"] == "crashed"


def test_assess_gives_what_the_service_gives_for_the_stored_run(client, stored):
    run = client.start(goal="Where is the cache?")
    run.record(tool="grep", args="cache", hits=["cache.py"])
    run.next()
    run.record(tool="read", target="cache.py")
    assessment = run.assess()
    assert len(assessment["calls"]) == 2
    assert stored(run)["assessment"].items() >= assessment.items()


def test_choose_takes_runs_and_plain_attempts(client):
    runs = [client.start() for _ in range(2)]
    runs[0].answer(result="41")
    runs[1].finish(result="42")
    plain = {"result": "42", "events": [{"tool": "calculate", "run_confidence": 0.9}]}
    choice = client.choose([*runs, plain])
    assert choice["best"] in (1, 2)
    assert choice["attempts"][0]["run"] == runs[0].id
    assert choice["attempts"][0]["agreement"] < choice["attempts"][1]["agreement"]
    assert choice["attempts"][2]["scores"]["reported"] == 0.9


@pytest.mark.parametrize("attempts", [[], [{}] * 33, ["42"], None])
def test_choose_refuses_what_is_no_list_of_attempts(client, attempts):
    with pytest.raises(ValueError, match="1 to 32 attempts"):
        client.choose(attempts)


def test_labels_may_come_later_change_their_mind_or_not_know(client, stored):
    run = client.start()
    for minute, correct in enumerate([True, False, True, None]):
        client.label(run.id, correct, source="human", at=f"2026-01-01T10:0{minute}:00Z")
    assert [label["correct"] for label in stored(run)["labels"]] == [True, False, True, None]


def test_every_wait_can_be_awaited(connect, service, agent):
    async def work():
        async with connect() as client:
            run = client.start(id="r1")
            run.record(tool="grep", args="a", matches=0)
            assert await run.anext() == "continue"
            assert await run.aanswer(result="a") == "recover"
            assert (await run.aassess())["answer"] == "recover"
            assert (await client.achoose([run]))["best"] == 0
            assert (await client.athresholds())["recovery"] == 0.5
            assert await client.aflush()
            run.label(False)

    asyncio.run(work())
    assert service.run(agent, "r1")["correct"] is False


def test_turns_are_redacted_and_kept_in_order_with_the_calls(connect, stored):
    client = connect(redact=lambda text, key: text.replace("4242", "****"))
    run = client.start(turns=[{"role": "system", "text": "Card 4242"}])
    run.record(tool="pay", confidence=1.0000002)
    run.turn("user", "Use 4242")
    run.turn("user", "Use 4242")
    run.finish()
    client.flush()
    held = stored(run)
    again = {"role": "user", "text": "Use ****", "after": 1}
    assert held["turns"] == [{"role": "system", "text": "Card ****", "after": 0}, again, again]
    assert held["events"][0]["confidence"] == 1


def test_messages_are_whole_without_a_key(tmp_path, connect):
    guarded = Service(tmp_path, flags=())
    try:
        client = connect(url=guarded.url)
        run = client.start()
        for _ in range(3):
            run.record(tool="refund", args={"id": 1}, status="error", output="the card was declined")
        assert run.next() == "escalate"
        assert "the card was declined" in run.findings[0]["message"]
        client.close()
    finally:
        guarded.kill()
