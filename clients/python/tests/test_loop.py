"""An agent obeys through this client, and its certificate is set against what truly happens."""

import math
import random

PROSE = ["It left our warehouse yesterday.", "We shipped it a day ago, so expect it soon."]


def first_answer(draw):
    confidence = 1 / (1 + math.exp(-draw.gauss(0.9, 1.5)))
    return confidence, draw.random() < confidence


def test_an_agent_that_rewords_and_spoils_has_a_true_certificate(connect, service, agent):
    service.set(agent, controlShare=None)
    draw = random.Random(1)
    for week in range(4):
        with connect(timeout=60) as client:
            for number in range(200):
                confidence, correct = first_answer(draw)
                run = client.start(id=f"{week}-{number}", task=f"{week}-{number}")
                again = run.answer(confidence, result=PROSE[0]) == "recover"
                run.finish(confidence=0.95 if again else confidence, result=PROSE[again])
                run.label(correct and not (again and draw.random() < 0.5))
        service.call("POST", f"/v1/agents/{agent}/fit")

    (decision,) = service.run(agent, run.id)["decisions"]
    assert (decision["question"], decision["after"], decision["known"]) == ("answer", 1, ["result"])
    assert decision["confidence"] == confidence

    thresholds = service.get(agent, "thresholds")
    right = [confidence for confidence, correct in (first_answer(draw) for _ in range(20_000)) if correct]
    assert thresholds["gates"]["recovery"]["status"] == "certified"
    assert 0.01 < sum(confidence < thresholds["recovery"] for confidence in right) / len(right) < 0.1
