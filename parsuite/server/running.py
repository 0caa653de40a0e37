"""Starting the server: its models are warm before it listens."""

import ipaddress
import logging
import os
import socket
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import uvicorn
from starlette.applications import Starlette

from parsuite.errors import UsageError
from parsuite.model.trained import TrainedModel
from parsuite.runtime.processes import can_fork, forked
from parsuite.server.app import application
from parsuite.server.lanes import Work
from parsuite.server.processing import results_of
from parsuite.server.protocol import Task

_log = logging.getLogger(__name__)
_SWITCH_SECONDS = 0.0002  # a small request gives up the GIL at each kernel, and must get it back soon
_MOST_CONNECTIONS = 1_000
_NICENESS_OF_LARGE = 10
_LONGEST_HEAD = 1 << 17  # bytes, with the query
# Some of these are run together, and some parse badly, so that every kernel is needed.
_WARMING_TEXTS = ("A b-c.", "of of the , and and ( to a the", "we saw them it was late " * 20)


def run_server(models: Mapping[str, TrainedModel], host: str, port: int, origins: Collection[str], jobs: int) -> None:
    """It returns once a signal has stopped it, and the waiting requests are answered."""
    for name, model in models.items():
        task = Task(name, "text", tags=True, parses="head" in model.predictor.columns, output="conllu")
        results_of(model, task, [text.strip() for text in _WARMING_TEXTS], 1)
    with _worker(models, 1, 0) as small, _worker(models, jobs, _NICENESS_OF_LARGE) as large:
        _listen(partial(application, models, small, large, origins=origins), host, port, ", ".join(models))


def _worker(models: Mapping[str, TrainedModel], jobs: int, niceness: int) -> AbstractContextManager[Work]:
    """In a process of its own, parsing leaves the GIL to the connections. PyTorch's threads do not survive a fork."""
    server = os.getpid()

    def work(batch: tuple[Task, list[str]]) -> list[str]:
        task, data = batch
        return results_of(models[task.model], task, data, jobs)

    def prepared() -> Work:
        if os.getpid() != server:
            os.nice(niceness)
        return work

    return forked(prepared) if can_fork() and "torch" not in sys.modules else nullcontext(work)


def _listen(application_for: Callable[..., Starlette], host: str, port: int, names: str) -> None:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, OverflowError) as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    bound, port, *_ = listener.getsockname()
    is_local = ipaddress.ip_address(bound).is_loopback
    hosts = {"localhost", "127.0.0.1", "::1", bound, host.lower()} if is_local else set()
    if not is_local:
        _log.warning("Whoever can reach %s can use this server: it has no login and no encryption.", host)
    _log.info("Serving %s at http://%s:%d/", names, f"[{bound}]" if ":" in bound else bound, port)
    sys.setswitchinterval(_SWITCH_SECONDS)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # its warnings quote the request
    config = uvicorn.Config(
        application_for(hosts=hosts),
        http="h11",  # which limits the size of the head
        h11_max_incomplete_event_size=_LONGEST_HEAD,
        limit_concurrency=_MOST_CONNECTIONS,
        ws="none",
        lifespan="off",
        access_log=False,  # a query holds text
        log_level="critical",
        proxy_headers=False,
        server_header=False,
    )
    uvicorn.Server(config).run([listener])
