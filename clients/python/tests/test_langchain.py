"""The adapter inside the real framework, with a scripted model."""

import asyncio
import dataclasses

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from scripted_langchain import call, find, read, scripted

from calibrant.langchain import Gates

GOAL = "Where is the cache?"


def given(run, **more):
    return {"messages": [("user", GOAL)]}, {"configurable": {"calibrant_run": run, **more}}


@pytest.fixture(params=["invoke", "ainvoke"])
def ask(request):
    def invoke(run, replies, tools=(find, read), gates=None, **options):
        graph = create_agent(scripted(*replies), tools, middleware=[gates or Gates()], **options)
        output = getattr(graph, request.param)(*given(run))
        return asyncio.run(output) if request.param == "ainvoke" else output

    return invoke


def test_calls_are_recorded_and_a_good_answer_is_accepted(ask, client, stored, errors):
    gates = Gates({"find": lambda paths, args: {"hits": paths}, "read": {"stage": "check"}})
    with client.start(goal=GOAL) as run:
        output = ask(
            run, [call("find", word="cache"), call("read", path="cache.py"), "cache.py"], gates=gates
        )

    assert output["calibrant_decision"] == "accept"
    held = stored(run)
    found, was_read, draft = held["events"]
    assert (
        found.items()
        >= {"tool": "find", "args": {"word": "cache"}, "hits": ["cache.py"], "matches": 1}.items()
    )
    assert (was_read["output"], was_read["stage"]) == ("class Cache", "check")
    assert draft["draft"] == held["result"] == "cache.py"
    assert errors == []


def test_recover_feeds_the_findings_back_and_marks_the_later_calls(ask, client, stored):
    with client.start(goal=GOAL) as run:
        output = ask(run, ["main.py", call("find", word="cache"), call("read", path="cache.py"), "cache.py"])

    assert output["messages"][2].type == "human"
    assert "Use a tool to gather evidence" in output["messages"][2].text
    assert (output["calibrant_decision"], output["messages"][-1].text) == ("accept", "cache.py")
    assert [(event.get("draft"), event.get("recovery")) for event in stored(run)["events"]] == [
        ("main.py", None),
        (None, True),
        (None, True),
        ("cache.py", True),
    ]


def test_recoveries_are_limited(ask, client):
    output = ask(client.start(), ["one", "two", "three", "four"], gates=Gates(max_recoveries=2))
    assert (output["calibrant_decision"], output["messages"][-1].text) == ("recover", "three")


def test_stop_ends_the_loop_before_the_next_model_call(ask, client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    with client.start(goal=GOAL) as run:
        output = ask(run, [call("find", word="nothing"), "never said"])
    assert (output["calibrant_decision"], output["messages"][-1].type) == ("stop", "tool")
    assert stored(run)["outcome"] == "stopped"
    assert "result" not in stored(run)


def test_an_agent_that_goes_round_in_circles_is_escalated(ask, client):
    run = client.start(goal=GOAL)
    output = ask(run, [call("find", word="cache") for _ in range(20)])
    assert output["calibrant_decision"] == "escalate"
    assert "looping" in [finding["code"] for finding in run.findings]


def test_a_run_that_only_records_is_never_held_back(ask, client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    with client.start(gated=False) as run:
        output = ask(run, [call("find", word="nothing"), "a guess"])
    assert output["calibrant_decision"] == "accept"
    assert stored(run)["result"] == "a guess"


def test_every_way_for_a_call_to_fail_is_an_error(ask, client, stored, service, agent):
    @tool
    def crash() -> str:
        """Fails with an error that nothing handles."""
        raise OSError("the disk is gone")

    service.set(agent, mutedFindings=["stuck"])
    replies = [call("read", path="missing.py"), call("read", file=1), call("unknown"), call("crash")]
    with pytest.raises(OSError, match="the disk is gone"), client.start() as run:
        ask(run, replies, tools=[read, crash])

    held = stored(run)
    assert [event["status"] for event in held["events"]] == ["error"] * 4
    assert (held["events"][3]["output"], held["outcome"]) == ("OSError: the disk is gone", "crashed")


def test_commands_and_the_providers_own_calls_are_recorded(ask, client, stored):
    @tool
    def note(runtime: ToolRuntime) -> Command:
        """Answers through the graph's state."""
        return Command(update={"messages": [ToolMessage("noted", tool_call_id=runtime.tool_call_id)]})

    searched = [
        {"type": "server_tool_call", "id": "s1", "name": "web_search", "args": {"query": "cache"}},
        {"type": "server_tool_result", "tool_call_id": "s1", "status": "success", "output": ["a page"]},
        {"type": "text", "text": "On a page."},
    ]
    run = client.start()
    ask(run, [call("note"), AIMessage(searched)], tools=[note], gates=Gates(max_recoveries=0))
    assert [(event.get("tool"), event.get("output")) for event in stored(run)["events"]] == [
        ("note", "noted"),
        ("web_search", ["a page"]),
        (None, None),
    ]


def test_a_structured_answer_is_the_result_and_can_be_recovered(ask, client, stored):
    @dataclasses.dataclass
    class Place:
        path: str

    replies = [call("Place", path="a.py"), call("find", word="cache"), call("read", path="cache.py")]
    with client.start(goal=GOAL) as run:
        output = ask(run, [*replies, call("Place", path="cache.py")], response_format=ToolStrategy(Place))
    assert output["structured_response"] == Place("cache.py")
    assert stored(run)["result"] == {"path": "cache.py"}


def test_an_interrupted_call_is_recorded_once_when_it_resumes(client, stored):
    @tool
    def confirm() -> str:
        """Asks a person."""
        return interrupt("Sure?")

    model, gates = scripted(call("confirm"), "done"), Gates(max_recoveries=0)
    graph = create_agent(model, [confirm], middleware=[gates], checkpointer=InMemorySaver())
    run = client.start()
    question, config = given(run, thread_id="1")
    assert "__interrupt__" in graph.invoke(question, config)
    graph.invoke(Command(resume="yes"), config)
    assert [event["output"] for event in stored(run)["events"] if "tool" in event] == ["yes"]


def test_a_graph_built_by_hand_records_through_its_tool_node(client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    model, gates = scripted(call("find", word="nothing"), "never said"), Gates()
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([find], wrap_tool_call=gates.wrap_tool_call))
    graph.add_edge(START, "model").add_edge("model", "tools")
    graph.add_conditional_edges("tools", lambda _: "model" if run.next() == "continue" else END)
    with client.start() as run:
        graph.compile().invoke(*given(run))
    assert ([event["tool"] for event in stored(run)["events"]], stored(run)["outcome"]) == (
        ["find"],
        "stopped",
    )


def test_the_agent_answers_without_a_service_and_without_a_run(ask, connect, proxy, caplog):
    proxy.fault = lambda request: request.hang_up()
    for run in (connect(url=proxy.url).start(), None):
        output = ask(run, [call("find", word="cache"), "cache.py"])
        assert (output["calibrant_decision"], output["messages"][-1].text) == ("accept", "cache.py")
    assert caplog.text.count("nothing is recorded") == 1


def test_the_conversation_is_kept_with_the_prompt_for_recovery(ask, client, stored):
    run = client.start()
    ask(run, ["main.py", call("find", word="cache"), "cache.py"])
    turns = stored(run)["turns"]
    assert [(turn["role"], turn["after"]) for turn in turns] == [
        ("user", 0),
        ("agent", 0),
        ("system", 1),
        ("agent", 2),
    ]
    assert (turns[0]["text"], turns[-1]["text"]) == (GOAL, "cache.py")


def test_a_call_that_a_person_rejects_is_recorded_so(client, stored):
    middleware = [Gates(), HumanInTheLoopMiddleware({"read": True})]
    model = scripted(call("read", path="cache.py"), "Not read.")
    graph = create_agent(model, [read], middleware=middleware, checkpointer=InMemorySaver())
    run = client.start(gated=False)
    asked, config = given(run, thread_id="1")
    graph.invoke(asked, config)
    graph.invoke(Command(resume={"decisions": [{"type": "reject", "message": "Not that one."}]}), config)
    event = stored(run)["events"][0]
    assert (event["tool"], event["status"], event["output"]) == ("read", "rejected", "Not that one.")
