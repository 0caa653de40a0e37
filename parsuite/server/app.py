"""The server's routes, and what it refuses."""

import asyncio
from collections.abc import AsyncGenerator, Collection, Mapping
from typing import Any
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from parsuite.errors import ParsuiteError, UsageError
from parsuite.model.trained import TrainedModel
from parsuite.server.lanes import Failure, Lane, Work
from parsuite.server.page import LONGEST_TEXT, POLICY, page
from parsuite.server.protocol import Task

LARGEST_REQUEST = 4 << 20  # bytes

_SMALL_REQUEST = 8 << 10  # larger ones have a lane of their own, so that they hold up no small one
_SMALL_ROOM, _SMALL_BATCH, _LARGE_ROOM = 512, 64, 8  # requests
_SECONDS_TO_SEND = 30
_MOST_FIELDS = 20
_HEADERS = {"X-Content-Type-Options": "nosniff"}


def application(
    models: Mapping[str, TrainedModel], small: Work, large: Work, *, hosts: Collection[str], origins: Collection[str]
) -> Starlette:
    """A request must name one of the `hosts`, if there are any. Pages of the other `origins` may call it too."""
    service = _Service(models, small, large)
    routes = [
        Route(path, answer, methods=["GET", "POST"])
        for path, answer in (("/", service.page), ("/models", service.models), ("/process", service.process))
    ]
    middleware = [Middleware(_Gate, hosts=hosts, origins=origins)]
    if origins:
        middleware.append(Middleware(CORSMiddleware, allow_origins=list(origins), allow_methods=["GET", "POST"]))
    handlers: dict[Any, Any] = {
        ParsuiteError: lambda request, error: PlainTextResponse(f"{error}\n", 400, _HEADERS),
        ClientDisconnect: lambda request, error: Response(status_code=400),
        Failure: lambda request, error: PlainTextResponse("This is a bug in parsuite.\n", 500),
    }
    return Starlette(routes=routes, middleware=middleware, exception_handlers=handlers)


class _Gate:
    """Without it, any page in the user's browser could reach a server on loopback, by a form or by its own DNS."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app = app
        self._hosts = hosts
        self._origins = origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if self._hosts and name.strip("[]") not in self._hosts:
            return "This server answers only at its loopback address. For other names, start it with --host.\n"
        origin = headers.get("origin")
        if origin and origin.lower().partition("://")[2] != host and {origin, "*"}.isdisjoint(self._origins):
            return "Pages of other origins may not call this server. Start it with --allow-origin.\n"
        return None


class _Service:
    def __init__(self, models: Mapping[str, TrainedModel], small: Work, large: Work) -> None:
        self._models = models
        self._languages = {name: model.data.get("language") for name, model in models.items()}
        self._small = Lane(small, room=_SMALL_ROOM, batch=_SMALL_BATCH)
        self._large = Lane(large, room=_LARGE_ROOM, batch=1)
        self._uploads = 0  # large requests that are still being sent

    async def models(self, request: Request) -> Response:
        steps = {
            name: ["tokenizer", "tagger", *["parser"] * ("head" in model.predictor.columns)]
            for name, model in self._models.items()
        }
        return JSONResponse({"models": steps, "default_model": next(iter(steps))})

    async def process(self, request: Request) -> Response:
        parameters = await self._parameters(request)
        if "data" not in parameters:
            raise UsageError("The parameter `data` is missing. Give the text in it.")
        task = Task.of(parameters, self._languages)
        if task.parses and "head" not in self._models[task.model].predictor.columns:
            raise UsageError(f"The model {task.model} has no parser. Leave out `parser`.")
        result = await self._result(request, task, parameters["data"].removeprefix("\ufeff"))
        return JSONResponse({"model": task.model, "acknowledgements": [], "result": result}, headers=_HEADERS)

    async def page(self, request: Request) -> Response:
        parameters = await self._parameters(request)
        text = parameters.get("data", "").removeprefix("\ufeff").replace("\r\n", "\n")
        if len(text) > LONGEST_TEXT:
            raise UsageError(f"This page takes {LONGEST_TEXT:,} characters. Send a longer text to /process.")
        task = Task.of({"model": parameters.get("model", ""), "tokenizer": "", "tagger": ""}, self._languages)
        task = task._replace(parses="head" in self._models[task.model].predictor.columns)
        conllu = await self._result(request, task, text.strip()) if text.strip() else ""
        return HTMLResponse(page(self._models, task.model, text, conllu), headers={"Content-Security-Policy": POLICY})

    async def _result(self, request: Request, task: Task, data: str) -> str:
        lane = self._small if len(data) <= _SMALL_REQUEST else self._large
        if lane.is_full:
            raise _busy()
        answer = lane.submit(task, data)
        if lane is self._small:
            return await answer
        # The body has been read, so only a disconnection can come.
        gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)
        gone.cancel()
        if answer.cancel():
            raise ClientDisconnect
        return answer.result()

    async def _parameters(self, request: Request) -> dict[str, str]:
        body = await self._body(request)
        kind = request.headers.get("content-type", "").lower()
        try:
            parameters = _decoded(request.scope["query_string"])
            if kind.startswith("multipart/form-data"):
                return parameters | await _parts(request.headers, body)
            if body and kind and not kind.startswith("application/x-www-form-urlencoded"):
                raise HTTPException(415, "Send a form, as application/x-www-form-urlencoded or multipart/form-data.\n")
            return parameters | _decoded(body)
        except UnicodeError:
            raise UsageError("A parameter is not in UTF-8. Convert it.") from None
        except (ValueError, MultiPartException):
            raise UsageError("The form is malformed, or has too many fields. Send it again.") from None

    async def _body(self, request: Request) -> bytes:
        size = int(request.headers.get("content-length", LARGEST_REQUEST * ("transfer-encoding" in request.headers)))
        too_large = HTTPException(413, f"A request may have {LARGEST_REQUEST >> 20} MiB. Send the text in parts.\n")
        if size > LARGEST_REQUEST:
            raise too_large
        is_large = size > 16 * _SMALL_REQUEST  # more than a small one can have when it is escaped
        if is_large and self._uploads >= 2 * _LARGE_ROOM:
            raise _busy()
        self._uploads += is_large
        body = bytearray()
        try:
            async with asyncio.timeout(_SECONDS_TO_SEND):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > LARGEST_REQUEST:
                        raise too_large
        except TimeoutError:
            raise HTTPException(408, f"A request must arrive within {_SECONDS_TO_SEND} seconds.\n") from None
        finally:
            self._uploads -= is_large
        return bytes(body)


def _busy() -> HTTPException:
    return HTTPException(503, "The server is busy. Try again in a moment.\n", {"Retry-After": "1"})


def _decoded(form: bytes) -> dict[str, str]:
    return dict(parse_qsl(form.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS))


async def _parts(headers: Headers, body: bytes) -> dict[str, str]:
    """Starlette would read a field that is no UTF-8 as Latin-1, so the whole body is checked first."""
    body.decode()

    async def stream() -> AsyncGenerator[bytes, None]:
        yield body

    parser = MultiPartParser(
        headers, stream(), max_files=_MOST_FIELDS, max_fields=_MOST_FIELDS, max_part_size=len(body)
    )
    parser.spool_max_size = len(body)  # so that no text goes to disk
    form = await parser.parse()
    parts = {name: part if isinstance(part, str) else (await part.read()).decode() for name, part in form.items()}
    await form.close()
    return parts
