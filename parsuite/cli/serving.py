"""The command that serves models."""

from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from parsuite.base.extras import from_extra
from parsuite.base.files import short_names
from parsuite.cli.flags import with_flags
from parsuite.cli.options import DEVICE, JOBS
from parsuite.errors import UsageError


@with_flags(JOBS, DEVICE)
def serve(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="The first is the default.")],
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="With 0, any that is free.")] = 8001,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="Let the pages of this origin call it; repeatable.")
    ] = None,
    **given: Any,
) -> None:
    """Answer requests in UDPipe's REST protocol. A model's name is its file's stem."""
    for module in ("starlette", "uvicorn", "python_multipart"):
        from_extra(module, "server", "The server")
    from parsuite.api.loading import load
    from parsuite.model.handle import trained_of
    from parsuite.model.sharing.addresses import is_address
    from parsuite.runtime.threads import thread_count
    from parsuite.server.running import run_server

    names = [short_names([PurePosixPath(urlsplit(model).path) if is_address(model) else model])[0] for model in models]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two models are called {repeated}. Rename one of the files.")
    served = {name: trained_of(load(model, device=given["device"])) for name, model in zip(names, models, strict=True)}
    run_server(served, host, port, [origin.rstrip("/") for origin in allow_origin or ()], thread_count(given["jobs"]))
