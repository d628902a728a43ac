"""The application, and the server that runs it."""

import logging
import socket
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from enerprop.api.predict import predict_plan
from enerprop.errors import InputError
from enerprop.parallel.worker import WorkerError
from enerprop.properties.references import index_references
from enerprop.report.inventory import Choices
from enerprop.report.rendering import versions
from enerprop.web import api, pages, tasks
from enerprop.web.guard import LOOPBACK, Guard
from enerprop.web.jobs import Jobs
from enerprop.web.workers import Workers

log = logging.getLogger(__name__)


def create_app(workers: Workers, choices: Choices, hosts: Collection[str] = ()) -> FastAPI:
    """`hosts` are the names that it answers to, beside localhost and its own address."""

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        with closing(Jobs()) as jobs:
            yield {"workers": workers, "jobs": jobs, "choices": choices}

    app = FastAPI(
        title="enerprop",
        summary="Hazard screens and predicted properties, with how far to trust each answer.",
        version=versions()["enerprop"],
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(Guard, hosts=hosts)
    for kind in (InputError, WorkerError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.include_router(api.router)
    app.include_router(pages.router)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    """One sentence, as JSON or as a page. The request is not echoed, since it may be huge."""
    status, message, headers = 500 if isinstance(error, WorkerError) else 400, str(error), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        faults = [
            f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg']}" for each in error.errors()
        ]
        status, message = 422, "; ".join(faults[:5]).replace("Value error, ", "")
    message = message[:1000].encode(errors="replace").decode()
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": message}, status, headers)
    return HTMLResponse(tasks.page_html("web/home.html", refusal=message), status, headers)


def _check(choices: Choices) -> None:
    """So that a wrong level or model stops the server, and not each request."""
    predict_plan(["C"], None, None, choices.loading_fraction, choices.level, choices.model, False, {})


def serve(host: str, port: int, allowed_hosts: Collection[str], choices: Choices) -> None:
    """Run until interrupted. Port 0 takes any that is free."""
    _check(choices)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {host} port {port} ({error.strerror or error}); choose another with --port"
        ) from error
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if host not in LOOPBACK:
        log.warning("anyone who can reach this address can use the server: it has no login and no encryption")
    log.info("loading the models")
    index_references()  # or each worker would build the same indexes
    with listener, closing(Workers(tasks.prepare)) as workers, suppress(KeyboardInterrupt):
        app = create_app(workers, choices, [host, *allowed_hosts])
        workers.wait_until_prepared()
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
        log.info("ready at %s (Ctrl+C stops it)", address)
        config = uvicorn.Config(app, log_level="warning", server_header=False, timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])
