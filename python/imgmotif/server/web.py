"""The routes, and what keeps other machines and other sites away from them."""

from __future__ import annotations

import socket
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from imgmotif import checks
from imgmotif.descriptors.registry import METHODS
from imgmotif.files import Item
from imgmotif.grouping.levels import LEVELS
from imgmotif.output import pages
from imgmotif.output.results import Groups, Result
from imgmotif.output.text import printable
from imgmotif.server.library import Library

MOST_UPLOADED_BYTES = 40 * 2**20
_PAGE, _WHOLE_GROUP = pages.Limits(400, 16), pages.Limits(5000, 5000)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Numbers mean other images the next time that a server runs on this port.
    "Cache-Control": "no-store",
}


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise OSError(f"cannot listen on port {port}; choose another with --port") from error


def run(library: Library, listening: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(application(library), log_level="warning")).run([listening])


def application(library: Library) -> Starlette:
    def route(path: str, answer: Callable[[Visit], Response]) -> Route:
        return Route(path, lambda request: answer(Visit(library, request)))

    async def upload(request: Request) -> Response:
        # Another site cannot send this type without asking first, and is never told yes.
        if request.headers.get("content-type") != "application/octet-stream":
            return _respond("send the image as application/octet-stream", status=415)
        content = bytearray()
        async for chunk in request.stream():
            content += chunk
            if len(content) > MOST_UPLOADED_BYTES:
                return _respond(
                    f"an upload is limited to {MOST_UPLOADED_BYTES >> 20} MB", status=413
                )
        return _respond(await run_in_threadpool(library.upload, bytes(content)))

    return Starlette(
        routes=[
            route("/", Visit.motifs),
            route("/copies", Visit.copies),
            route("/search", Visit.search),
            route("/image/{number:int}", Visit.image),
            route("/style.css", lambda _: _asset("style.css", "text/css")),
            route("/server.js", lambda _: _asset("server.js", "text/javascript")),
            Route("/upload", upload, methods=["POST"]),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
        exception_handlers={
            ValueError: lambda _, error: _respond(printable(str(error)), status=400),
            LookupError: lambda _, error: _respond(printable(str(error)), status=404),
        },
    )


class Visit:
    """One request for a page. The templates also ask it for their links."""

    def __init__(self, library: Library, request: Request) -> None:
        self._library, self._request, self._asked = library, request, request.query_params
        self._method = checks.one_of("method", self._asked.get("method", library.default), METHODS)
        self.number = library.number

    def motifs(self) -> Response:
        grouping = self._asked.get("grouping", "normal")
        motifs = self._library.motifs(self._method, grouping)
        return self._page(motifs, menus=[("grouping", LEVELS, grouping)])

    def copies(self) -> Response:
        return self._page(self._library.copies())

    def search(self) -> Response:
        library, asked = self._library, self._asked
        query = (
            library.uploaded(asked["upload"])
            if "upload" in asked
            else library.item(int(asked.get("image", -1)))
        )
        right, wrong = ([*map(int, asked.getlist(mark))] for mark in ("right", "wrong"))
        values: dict[str, Any] = {"marks": {"right": right, "wrong": wrong}}
        credits = library.collection(self._method).measure.credits or None
        if credits and "credits" in asked:
            credits = tuple(map(float, asked["credits"].split(",")))
        if credits:
            values["credits"] = credits
        return self._page(library.search(query, self._method, credits, right, wrong), **values)

    def image(self) -> Response:
        thumbnail = self._library.get(self._library.item(self._request.path_params["number"]))
        if thumbnail is None:
            raise LookupError("that image can no longer be read")
        return _respond(thumbnail.jpeg, "image/jpeg")

    def link_to_search(self, item: Item) -> str | None:
        return f"/search?image={self.number(item)}&method={self._method}" if item.path else None

    def changed(self, **values: object) -> str:
        """This page's address, with some values changed, or removed by None."""
        given = {name: value for name, value in values.items() if value is not None}
        url = self._request.url.remove_query_params(list(values)).include_query_params(**given)
        return f"{url.path}?{url.query}"

    def _page(self, result: Result, menus: list[Any] | None = None, **values: Any) -> Response:
        start, limits = checks.whole_number("start", int(self._asked.get("start", 0)), 0), _PAGE
        shown = result
        if "group" in self._asked and isinstance(result, Groups):
            rank = checks.whole_number("group", int(self._asked["group"]), 1, len(result))
            shown, limits = replace(result, groups=result.groups[rank - 1 : rank]), _WHOLE_GROUP
        values |= pages.view(shown, self._library, limits, start)
        menus = [("method", METHODS, self._method), *(menus or [])]
        page = pages.templates().get_template("server.html")
        return _respond(
            page.render(values, links=self, menus=menus, method=self._method, start=start),
            "text/html",
        )


def _asset(name: str, kind: str) -> Response:
    return _respond(pages.templates().get_template(name).render(), kind)


def _respond(content: str | bytes, kind: str = "text/plain", status: int = 200) -> Response:
    return Response(content, status, _HEADERS, kind)
