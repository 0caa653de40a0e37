"""Starting the server: its models are warm before it listens."""

import ipaddress
import logging
import socket
import sys
from collections.abc import Collection, Mapping

import uvicorn

from parsuite.errors import UsageError
from parsuite.model.trained import TrainedModel
from parsuite.server.app import application
from parsuite.server.processing import results_of
from parsuite.server.protocol import Task

_log = logging.getLogger(__name__)
_SWITCH_SECONDS = 0.0002  # a small request gives up the GIL at each kernel, and must get it back soon
_MOST_CONNECTIONS = 1_000
_LONGEST_HEAD = 1 << 17  # bytes, with the query
# Some of these are run together, and some parse badly, so that every kernel is needed.
_WARMING_TEXTS = ("A b-c.", "of of the , and and ( to a the", "we saw them it was late " * 20)


def run_server(models: Mapping[str, TrainedModel], host: str, port: int, origins: Collection[str], jobs: int) -> None:
    """It returns once a signal has stopped it, and the waiting requests are answered."""
    for name, model in models.items():
        task = Task(name, "text", tags=True, parses="head" in model.predictor.columns, output="conllu")
        results_of(model, task, [text.strip() for text in _WARMING_TEXTS], 1)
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
    _log.info("Serving %s at http://%s:%d/", ", ".join(models), f"[{bound}]" if ":" in bound else bound, port)
    sys.setswitchinterval(_SWITCH_SECONDS)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # its warnings quote the request
    config = uvicorn.Config(
        application(models, hosts=hosts, origins=origins, jobs=jobs),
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
