from servers import wait_until


def test_thresholds_are_pulled_once_for_each_score_and_intent(connect, proxy, service, agent):
    service.set(agent, defaultRecovery=0.7)
    client = connect(url=proxy.url, version="v 1")
    client.thresholds()["recovery"] = 0
    assert client.thresholds() == service.get(agent, "thresholds")
    assert client.thresholds("evidence", "a&b")["score"] == "evidence"
    assert [request["path"].split("?")[1] for request in proxy.requests] == [
        "score=reported&version=v+1",
        "score=evidence&intent=a%26b&version=v+1",
    ]


def test_a_refresh_sends_the_etag_and_takes_what_is_new(connect, proxy, service, agent):
    client = connect(url=proxy.url)
    client.thresholds()
    assert client.refresh()
    service.set(agent, defaultRecovery=0.7)
    assert client.refresh()
    assert [request["status"] for request in proxy.requests] == [200, 304, 200]
    assert client.thresholds()["recovery"] == 0.7


def test_stale_thresholds_are_served_while_new_ones_are_fetched(connect, service, agent):
    client = connect(refresh_interval=0)
    client.thresholds()
    service.set(agent, defaultRecovery=0.7)
    assert client.thresholds()["recovery"] == 0.5
    wait_until(lambda: client.thresholds()["recovery"] == 0.7)


def test_the_last_thresholds_stand_when_no_usable_ones_come(connect, proxy, service, agent, errors):
    service.set(agent, defaultRecovery=0.7)
    client = connect(url=proxy.url)
    client.thresholds()
    proxy.fault = lambda request: request.answer(200, b"<html>Sign in</html>")
    assert not client.refresh()
    assert client.thresholds()["recovery"] == 0.7
    assert [error.kind for error in errors] == ["unreachable"]


def test_without_a_service_the_thresholds_are_its_defaults(connect, proxy, service, agent):
    proxy.fault = lambda request: request.hang_up()
    ours, theirs = connect(url=proxy.url).thresholds(), service.get("unknown", "thresholds")
    assert ours.pop("gates").keys() == theirs.pop("gates").keys()
    our_next, their_next = ours.pop("next"), theirs.pop("next")
    assert all(our_next[name] == their_next[name] for name in ("status", "score", "threshold"))
    # Only the service knows what further labels would bring.
    assert ours == {**theirs, "agent": agent, "outlook": None}
