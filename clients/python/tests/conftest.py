import os
import subprocess
import sys
import uuid

import pytest
from servers import PROJECT, Judge, Proxy, Service, plain_environment

import calibrant

# No test may send traces to a framework's hosted service, whatever the developer has set.
for name in [
    name for name in os.environ if name.startswith(("LANGSMITH_", "LANGCHAIN_", "OPENAI_", "OTEL_"))
]:
    del os.environ[name]

FRAMEWORKS = ("langchain", "openai_agents")


def pytest_addoption(parser):
    parser.addoption(
        "--framework", choices=FRAMEWORKS, help="run this framework's tests, in place of the core's"
    )


def framework_in(name):
    return next((framework for framework in FRAMEWORKS if framework in name), None)


def pytest_ignore_collect(collection_path, config):
    """Their own test files cannot be imported without them."""
    return framework_in(collection_path.name) not in (None, config.getoption("framework")) or None


def pytest_collection_modifyitems(config, items):
    chosen = config.getoption("framework")
    config.hook.pytest_deselected(items=[item for item in items if framework_in(item.nodeid) != chosen])
    items[:] = [item for item in items if framework_in(item.nodeid) == chosen]


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    started = Service(tmp_path_factory.mktemp("data"))
    yield started
    started.kill()


@pytest.fixture
def proxy(service):
    started = Proxy(service.url)
    yield started
    started.stop()


@pytest.fixture
def judge(proxy):
    proxy.fault = Judge()
    return proxy.fault


@pytest.fixture
def agent(service):
    """A new agent, none of whose runs is a control run by chance."""
    name = f"agent-{uuid.uuid4().hex[:8]}"
    service.set(name, controlShare=0)
    return name


@pytest.fixture
def errors():
    return []


@pytest.fixture
def connect(service, agent, errors):
    clients = []

    def connected(**options):
        given = {"url": service.url, "key": "", "on_error": errors.append, "timeout": 60, **options}
        clients.append(calibrant.connect(agent, **given))
        return clients[-1]

    yield connected
    for client in clients:
        client.close(0)


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture
def stored(service, agent, client):
    """A run as the service holds it, once the client has sent everything."""

    def read(run):
        assert client.flush()
        return service.run(agent, run.id)

    return read


@pytest.fixture
def python(service):
    """Runs a Python program against the service, and gives how it ended."""

    def run(*args, **environment):
        ended = subprocess.run(
            [sys.executable, *args],
            env=plain_environment(**{"CALIBRANT_URL": service.url, **environment}),
            cwd=PROJECT,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert ended.returncode == 0, ended.stderr
        return ended

    return run
