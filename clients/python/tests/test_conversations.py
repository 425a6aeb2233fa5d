"""Turns, proposed calls, saved runs and the judge."""

import asyncio
import json

import pytest
from servers import kinds

REFUND = {"tool": "refund_order", "args": {"order": "A1", "amount": 61}}


def test_a_question_passes_and_recovery_ends_with_its_turn(client, stored):
    run = client.start()
    run.turn("user", "I want my money back.")
    assert run.answer(result="What is your order number?") == "accept"
    run.turn("user", "A1")
    run.record(**REFUND, output="Error: the card has expired")
    assert run.answer(result="Refunded.") == "recover"
    assert "the card has expired" in run.feedback
    run.turn("user", "Then mail me a voucher.")
    run.record(tool="send_voucher", output="sent")
    assert (run.answer(result="It is on its way."), run.feedback) == ("accept", None)

    held = stored(run)
    assert not any(event.get("recovery") for event in held["events"])
    assert [decision["action"] for decision in held["decisions"]] == ["recover", "accept"]


def test_feedback_needs_no_key_and_no_finding(client, service, agent):
    service.set(agent, defaultRecovery=0.99)
    run = client.start()
    run.record(**REFUND, output="refunded")
    assert (run.answer(result="Refunded."), run.findings) == ("recover", [])
    assert "not to be repeated: refund_order" in run.feedback


def test_only_a_call_like_an_earlier_one_is_asked_about(connect, proxy):
    run = connect(url=proxy.url).start()
    run.record(**REFUND, output="refunded")
    run.record(tool="get_order", args="A1")
    assert run.propose(tool="refund_order", args={"order": "B2", "amount": 5}) == "allow"
    assert not any(request["path"] == "/v1/assess" for request in proxy.requests)
    assert (
        run.propose(tool="refund_order", args={"amount": 61, "order": " A1", "reasoning": "again"}) == "ask"
    )
    assert asyncio.run(run.apropose(tool="get_order", args="A1")) == "allow"


def test_a_saved_run_goes_on_though_its_first_process_sent_nothing(connect, client, proxy, stored):
    proxy.fault = lambda request: request.hang_up()
    first = connect(url=proxy.url).start(goal="Refund A1")
    first.record(**REFUND, output="refunded")
    saved = json.loads(json.dumps(first.save()))

    for tool in ("send_email", "send_letter"):
        run = client.resume(saved)
        assert run.propose(**REFUND) == "ask"
        run.record(tool=tool, approved=False)
    held = stored(run)
    assert held["goal"] == "Refund A1"
    assert sorted((event["tool"], event.get("status")) for event in held["events"]) == [
        ("refund_order", None),
        ("send_email", "rejected"),
        ("send_letter", "rejected"),
    ]
    assert [label["correct"] for label in held["labels"]] == [False, False]
    for other in (None, {}, {**saved, "agent": "another"}):
        with pytest.raises(ValueError, match="save"):
            client.resume(other)


def test_a_conversation_goes_on_after_it_was_finished(client):
    with client.start() as first:
        first.answer(result="What is your order number?")
    assert client.resume(first.save()).answer(result="Refunded.") == "recover"


def test_the_judge_is_waited_for_and_its_reason_is_fed_back(connect, proxy, judge, stored, errors):
    judge.delay = 2
    patient = connect(url=proxy.url, timeout=1.5)
    run = patient.start()
    run.record(**REFUND, status="error")
    assert asyncio.run(run.ajudge(result="Refunded.")) == "recover"
    assert judge.REASON in run.feedback
    assert patient.flush(60)
    held = stored(run)
    assert (held["events"][1]["judgement"]["score"], errors) == (0.1, [])
    assert "judgement" in held["decisions"][0]["known"]
    assert run.judge(proposed={"tool": "send_email"}) == "ask"


def test_a_judge_that_is_too_slow_is_no_outage(connect, proxy, errors):
    proxy.fault = lambda request: "judge=true" in request.path and request.stall()
    run = connect(url=proxy.url, timeout=2, judge_timeout=0.1).start()
    assert run.judge(result="Refunded.") == "recover"
    assert kinds(errors) == ["unreachable"]


def test_a_teams_own_judgement_holds_until_the_run_goes_on(client, stored):
    run = client.start()
    run.answer(judgement={"score": 0.2})
    assert run.assess()["scores"]["judge"] == 0.2
    run.record(**REFUND)
    assert run.assess()["scores"]["judge"] is None
    run.finish(result="Refunded.", judgement={"score": 0.9, "model": "ours"})
    assert stored(run)["judgement"] == {"score": 0.9, "model": "ours"}
