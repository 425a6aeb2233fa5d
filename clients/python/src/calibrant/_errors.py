"""How the caller hears of what goes wrong, since nothing is raised."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import Literal

from ._types import Json

ErrorKind = Literal["unreachable", "invalid", "rejected", "dropped"]

log = logging.getLogger("calibrant")


class ClientError(Exception):
    """What `on_error` is given. It is never raised.

    `kind` is one of:
    - `unreachable`: the service gave no usable answer. No item is lost yet.
    - `invalid`: a value, or one of the caller's own hooks, was faulty or too large. The rest was recorded.
    - `rejected`: the service refused these items.
    - `dropped`: these items were given up, as the queue was full or the client closed.

    `items` holds what was lost, as it would have been posted.
    """

    def __init__(self, message: str, kind: ErrorKind = "invalid", items: Sequence[Json] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.items = list(items)


class Alert:
    """Calls the user's callback, whose own faults must not reach the agent either."""

    def __init__(self, on_error: Callable[[ClientError], object] | None) -> None:
        self._on_error = on_error
        self._warned: set[ErrorKind] = set()
        self._thread = threading.local()

    def __call__(self, kind: ErrorKind, message: str, items: Sequence[Json] = ()) -> None:
        # A callback that uses the client may cause the same error again, without end.
        if self._on_error is None or getattr(self._thread, "in_callback", False):
            if kind not in self._warned:
                self._warned.add(kind)
                log.warning("calibrant: %s (pass on_error to see every such error)", message)
            return
        self._thread.in_callback = True
        try:
            self._on_error(ClientError(message, kind, items))
        except Exception:
            log.exception("calibrant: on_error failed when told that %s", message)
        finally:
            self._thread.in_callback = False


def describe_error(error: BaseException) -> str:
    name = type(error).__name__
    try:
        return f"{name}: {error}" if str(error) else name
    except Exception:
        return name
