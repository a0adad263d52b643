"""What every request passes through: the Host check, and the headers that confine a browser."""

import re
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """Without the Host check, any site could read a local index by pointing its own name at 127.0.0.1."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self.app, self.hosts = app, None if hosts is None else {_name(host) for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app
        is_checked = scope["type"] == "http" and self.hosts is not None
        if is_checked and _name(Headers(scope=scope).get("host", "")) not in (self.hosts or ()):
            app = JSONResponse({"detail": "unknown Host header: to accept it, serve with --allow-host"}, 400)
        await app(scope, receive, send_with_headers)


def _name(host: str) -> str:
    return re.sub(r":\d+$", "", host.lower())
