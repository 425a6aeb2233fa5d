"""What both notebooks need: calls to a running Calibrant, and a reliability diagram."""

import json
import os
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

URL = os.environ.get("CALIBRANT_URL", "http://127.0.0.1:8787").rstrip("/")
KEY = os.environ.get("CALIBRANT_KEY")


def request(method, path, body=None):
    """The answer's text. A refusal is raised with the service's own explanation."""
    headers = {"content-type": "application/json"}
    if KEY:
        headers["authorization"] = f"Bearer {KEY}"
    data = None if body is None else json.dumps(body).encode()
    try:
        with urlopen(Request(URL + path, data, headers, method=method)) as response:
            return response.read().decode()
    except HTTPError as refusal:
        raise RuntimeError(f"{method} {path}: {refusal.read().decode()}") from None
    except URLError as error:
        raise RuntimeError(f"No service at {URL}: start one, or set CALIBRANT_URL") from error


def get(path):
    return json.loads(request("GET", path))


def post(path, body=None):
    return json.loads(request("POST", path, body))


def agent_path(agent, rest):
    return f"/v1/agents/{quote(agent, safe='')}/{rest}"


def draw_reliability(axes, name, block):
    """One score's block of a report: its bins with their intervals, and its isotonic curve."""
    bins = [row for row in block["bins"] if row["n"] > 0]
    curve = block["curve"]
    axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1)
    axes.plot([c["score"] for c in curve], [c["accuracy"] for c in curve], alpha=0.5, label="isotonic")
    axes.errorbar(
        [row["meanScore"] for row in bins],
        [row["accuracy"] for row in bins],
        yerr=[
            [row["accuracy"] - row["low"] for row in bins],
            [row["high"] - row["accuracy"] for row in bins],
        ],
        fmt="o",
        label="bins, 95% interval",
    )
    axes.set(xlabel=name, ylabel="share correct", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    axes.set_title(f"ECE {block['ece']:.3f} (noise {block['eceFloor']:.3f})")
