"""What the agent and the service are left with when things go wrong between them."""

import asyncio
import threading

import pytest
from servers import Service, first, kinds, wait_until

import calibrant


def test_an_agent_finishes_while_the_service_is_killed_and_restarted(tmp_path, errors):
    service = Service(tmp_path)
    client = calibrant.connect("busy", url=service.url, key="", on_error=errors.append, timeout=60)
    done = threading.Event()
    runs = []

    def work():
        while not done.wait(0.2):
            run = client.start()
            for step in range(4):
                run.tool("grep", lambda word: [word])(f"word {step}")
                run.next()
            run.answer(result="word 3")
            run.finish()
            run.label(True)
            runs.append(run.id)

    def let_them_finish(more):
        enough = len(runs) + more
        wait_until(lambda: len(runs) >= enough)

    workers = [threading.Thread(target=work) for _ in range(3)]
    try:
        service.set("busy", controlShare=0)
        for worker in workers:
            worker.start()
        for _ in range(2):
            let_them_finish(10)
            service.kill()
            let_them_finish(3)
            killed_at = len(runs)
            let_them_finish(10)
            offline = runs[killed_at + 3 :]
            service.start()
            assert client.flush(60)
        let_them_finish(10)
        done.set()
        for worker in workers:
            worker.join()
        assert client.close(60)

        assert service.get("busy", "report")["runs"] == len(runs)
        held = {run_id: service.run("busy", run_id) for run_id in runs}
    finally:
        done.set()
        service.kill()

    for run in held.values():
        assert [event["seq"] for event in run["events"]] == [1, 2, 3, 4, 5]
        assert (run["result"], len(run["labels"])) == ("word 3", 1)
    assert (held[runs[0]]["gated"], held[runs[-1]]["gated"]) == (True, True)
    assert {(held[run_id]["gated"], held[run_id].get("policy")) for run_id in offline} == {(False, None)}
    assert set(kinds(errors)) == {"unreachable"}


@pytest.mark.parametrize("first_heard", [False, True])
def test_a_run_that_missed_a_decision_is_in_neither_arm(connect, proxy, service, agent, first_heard):
    def finish(run):
        run.record(tool="grep", args="a", confidence=0.9)
        assert run.answer() == "accept" or proxy.fault is None
        run.finish()
        run.label(True)

    service.set(agent, defaultStop=0.01)
    client = connect(url=proxy.url)
    finish(client.start(control=True))
    finish(client.start())
    missed = client.start()
    if first_heard:
        missed.next()
    proxy.fault = lambda request: request.hang_up()
    finish(missed)
    proxy.fault = None
    assert client.flush()

    held = service.run(agent, missed.id)
    assert (held["gated"], held["control"], held.get("policy")) == (False, False, 0 if first_heard else None)
    effect = service.get(agent, "report")["gates"]["recovery"]["effect"]
    assert (effect["gated"]["runs"], effect["control"]["runs"]) == (1, 1)
    service.call("POST", f"/v1/agents/{agent}/fit")
    # It takes 29 runs, and no gate hid the verdict of any of these.
    assert service.get(agent, "thresholds")["gates"]["recovery"]["needed"] == 26


def test_a_control_run_that_missed_a_decision_stays_one_only_if_the_agent_knew(
    connect, proxy, service, agent
):
    service.set(agent, controlShare=1)
    client = connect(url=proxy.url)
    knew, did_not = client.start(), client.start()
    assert knew.control
    assert client.flush()
    proxy.fault = lambda request: request.hang_up()
    knew.answer(0.5)
    assert not did_not.control
    proxy.fault = None
    assert client.flush()
    assert [service.run(agent, run.id)["control"] for run in (knew, did_not)] == [True, False]


def test_a_silent_service_costs_one_timeout_and_not_one_at_every_step(connect, proxy, service, agent, errors):
    client = connect(url=proxy.url, timeout=1)
    proxy.fault = lambda request: request.stall()
    run = client.start()
    for step in range(50):
        run.record(tool="grep", args=f"{step}")
        assert (run.next(), run.answer(0.1), run.assess()) == ("continue", "accept", None)
        assert client.choose([run, run]).items() >= {"best": 1, "next": "accept"}.items()
        assert client.thresholds()["policy"] == 0
    assert [each["path"] for each in proxy.requests if each["path"] != "/v1/runs"] == ["/v1/runs?assess=true"]
    assert kinds(errors) == ["unreachable"]

    proxy.fault = None
    assert client.flush(60)
    assert len(service.run(agent, run.id)["events"]) == 50
    wait_until(run.assess)


def test_an_agent_that_only_chooses_is_spared_the_timeouts_too(connect, proxy):
    client = connect(url=proxy.url, timeout=0.5)
    proxy.fault = lambda request: request.stall()
    assert [client.choose([{}])["attempts"] for _ in range(20)] == [[]] * 20
    assert len(wait_until(lambda: proxy.requests)) == 1


def test_an_answer_that_trickles_is_given_up_at_the_timeout(connect, proxy):
    def trickle(request):
        try:
            request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n")
            for _ in range(1000):
                request.wfile.write(b" ")
                proxy.released.wait(0.02)
            ended.set()
        except OSError:
            pass
        return request.hang_up()

    ended, proxy.fault = threading.Event(), trickle
    assert connect(url=proxy.url, timeout=0.3).start().answer() == "accept"
    assert not ended.is_set()


def test_recording_and_other_tasks_go_on_while_a_decision_waits(connect, proxy):
    async def work():
        deciding = asyncio.ensure_future(run.aanswer())
        while not proxy.requests:
            await asyncio.sleep(0.01)
        run.record(tool="grep", args="a")
        assert not deciding.done()
        proxy.released.set()
        assert await deciding == "recover"

    proxy.fault = lambda request: not proxy.released.wait(60)
    run = connect(url=proxy.url).start()
    asyncio.run(work())


def test_an_answer_that_was_lost_on_its_way_back_stores_nothing_twice(connect, proxy, service, agent):
    client = connect(url=proxy.url)
    proxy.fault = first(2, lambda request: request.forward() and request.hang_up())
    run = client.start()
    run.record(tool="grep", args="a")
    assert client.flush()
    proxy.fault = first(2, lambda request: request.forward() and request.hang_up())
    run.label(True)
    assert client.flush()
    held = service.run(agent, run.id)
    assert (len(held["events"]), len(held["labels"])) == (1, 1)


def test_a_connection_that_was_closed_while_idle_costs_no_decision(connect, proxy, errors):
    run = connect(url=proxy.url).start()
    run.next()
    proxy.fault = first(1, lambda request: request.hang_up())
    run.record(tool="grep", args="a", matches=0)
    assert (run.answer(), errors) == ("recover", [])
