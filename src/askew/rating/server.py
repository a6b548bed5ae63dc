"""The raters' web server. A link's secret part is all that names a rater."""

import socket
from collections.abc import Awaitable, Callable
from typing import Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel

from askew.core.errors import InputError, describe
from askew.rating.desk import Conflict, Desk
from askew.rating.pages.templates import asset, task_html
from askew.rating.results import write_rejected
from askew.rating.store import Study

MAX_BODY = 1000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


class Choice(BaseModel):
    task: str
    value: int = 0


def make_app(study: Study, lease_seconds: float) -> FastAPI:
    app, desk = FastAPI(openapi_url=None), Desk(study, lease_seconds)
    raters = {token: name for name, token in study.links(0).items()}

    def rater(token: str) -> str:
        if token not in raters:
            raise HTTPException(404, "This link is not one of the study's.")
        return raters[token]

    def screen_after(token: str, action: Callable[[str], Any]) -> Response:
        name, message = rater(token), ""
        try:
            action(name)
        except Conflict as conflict:
            message = str(conflict)
        if study.design.review:
            write_rejected(study)
        screen = desk.screen(name)
        task = screen.task
        shown = {"task": task and task.id, "html": task and task_html(task, f"{token}/photo/{task.id}")}
        return JSONResponse(screen._asdict() | shown | {"message": message}, 409 if message else 200)

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        length = request.headers.get("Content-Length", "0")
        too_long = "Transfer-Encoding" in request.headers or not length.isdecimal() or int(length) > MAX_BODY
        response = Response(status_code=413) if too_long else await proceed(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/page.css")
    def style() -> Response:
        return Response(asset("page.css"), media_type="text/css")

    @app.get("/page.js")
    def script() -> Response:
        return Response(asset("page.js"), media_type="text/javascript")

    @app.get("/r/{token}")
    def page(token: str) -> Response:
        rater(token)
        return HTMLResponse(asset("page.html"))

    @app.post("/r/{token}/next")
    def next_task(token: str) -> Response:
        return screen_after(token, lambda name: None)

    @app.post("/r/{token}/rate")
    def rate(token: str, choice: Choice) -> Response:
        return screen_after(token, lambda name: desk.rate(name, choice.task, choice.value))

    @app.post("/r/{token}/undo")
    def undo(token: str, choice: Choice) -> Response:
        return screen_after(token, lambda name: desk.undo(name, choice.task))

    @app.get("/r/{token}/photo/{task}")
    def photo(token: str, task: str) -> Response:
        jpeg = desk.photo(rater(token), task)
        if jpeg is None:
            raise HTTPException(404)
        return Response(jpeg, media_type="image/jpeg")

    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port} ({describe(error)})") from error


def serve(study: Study, listener: socket.socket, lease_seconds: float) -> None:
    # An access log would hold the links.
    uvicorn.Server(uvicorn.Config(make_app(study, lease_seconds), log_level="warning", access_log=False)).run(
        [listener]
    )
