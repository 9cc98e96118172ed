"""Runs the application under gunicorn."""

import contextlib
import gc
import json
import logging
import socket
import struct
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.http import errors
from gunicorn.util import write_nonblock
from gunicorn.workers.gthread import ThreadWorker

from service.api import waiting
from service.api.app import create_app
from service.api.context import Services
from service.api.problems import MEDIA_TYPE, ProblemError
from service.settings import Settings

PROCESSES = 2
_THREADS_THAT_NEVER_WAIT = 32
_STALL_TIMEOUT_S = 60
_MAX_REQUEST_LINE_BYTES = 8190

log = logging.getLogger(__name__)


class _SharedLog(Logger):  # type: ignore[misc]
    def setup(self, _config: Any) -> None:
        self.error_log.propagate = True


class _Process(ThreadWorker):  # type: ignore[misc]
    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """gunicorn's own answers in HTML, and logs the faulty line, which may hold a token."""
        problem = _as_problem(exc)
        document = problem.document()
        body = json.dumps(document)
        head = f"HTTP/1.1 {problem.status} {document['title']}\r\nConnection: close\r\n"
        head += f"Content-Type: {MEDIA_TYPE}\r\nContent-Length: {len(body)}\r\n\r\n"
        with contextlib.suppress(OSError):
            write_nonblock(client, (head + body).encode())


def _as_problem(error: Exception) -> ProblemError:
    if not isinstance(error, errors.ParseException):
        log.error("A request failed", exc_info=error)
        return ProblemError(500, "The server failed on this request. Its log has the cause.")
    log.info("A malformed request: %s", type(error).__name__)
    if isinstance(error, errors.LimitRequestLine):
        return ProblemError(414, f"The request line is over {_MAX_REQUEST_LINE_BYTES:,} bytes.")
    if isinstance(error, errors.LimitRequestHeaders):
        return ProblemError(431, f"The headers are too many or too long: {error}.")
    return ProblemError(400, f"This is not well-formed HTTP: {str(error)[:200]}.")


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._settings = settings
        # Connections inherit these, so a client that stalls does not hold its thread for ever.
        for timeout in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            listener.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", _STALL_TIMEOUT_S, 0))
        self._bind = f"fd://{listener.detach()}"
        self._process: Any = None
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._bind,
            "workers": PROCESSES,
            "worker_class": _Process,
            "threads": waiting.SEATS + _THREADS_THAT_NEVER_WAIT,  # started only as needed
            "limit_request_line": _MAX_REQUEST_LINE_BYTES,
            "graceful_timeout": 10,
            "logger_class": _SharedLog,
            "control_socket_disable": True,
            "post_fork": lambda _arbiter, process: setattr(self, "_process", process),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        """Called in each process, after the fork."""
        app = create_app(Services(self._settings, is_serving=lambda: self._process.alive))
        gc.freeze()  # or each full collection would walk all that is imported, in some request
        return app
