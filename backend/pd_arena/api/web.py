"""What is served outside the API: the web app, the API's reference page, and the health check."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from pd_arena.api.routes.system import get_health
from pd_arena.settings import Settings

BUILT = Path(__file__).parents[1] / "web"

# Python takes these from the Windows registry, which may say text/plain. A browser then runs no script.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}

_DOCS = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>PD Arena API</title>
<link rel="icon" href="/favicon.svg"><link rel="stylesheet" href="/swagger/swagger-ui.css">
<script src="/theme.js"></script>
<style>
body { margin: 0 }
/* Swagger UI's light theme has too little contrast in these places. */
html:not(.dark-mode) #api :is(.opblock-summary-method, .url, .json-schema-2020-12-expand-deep-button) { color: #0f1214 }
html:not(.dark-mode) #api .title small { background: #4b5563 }
</style>
</head>
<body>
<nav class="swagger-ui"><p class="wrapper" style="margin-top: 1rem"><a href="/">← Back to the app</a></p></nav>
<div id="api"></div><script src="/swagger/swagger-ui-bundle.js"></script><script src="/docs.js"></script>
</body>
</html>
"""
_DOCS_SCRIPT = """
document.documentElement.classList.toggle("dark-mode", document.documentElement.dataset.theme === "dark");
// A link inside each route's button would trip up screen readers. Opening a route still sets the address.
const plugins = [() => ({components: {DeepLink: ({text}) => text}})];
SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", deepLinking: true, validatorUrl: null, plugins});
"""
_UNBUILT = (
    "The web app is not built. Run `make install` in the checkout, then restart. The API is at /api/v1."
)


def web_build(settings: Settings) -> Path | None:
    """The folder of the built web app, or None if it has not been built."""
    folder = settings.web_dir or BUILT
    return folder if (folder / "index.html").is_file() else None


def serve_web(app: FastAPI, settings: Settings) -> None:
    app.add_api_route("/health", get_health, include_in_schema=False)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(_DOCS)

    @app.get("/docs.js", include_in_schema=False)
    async def docs_script() -> Response:
        return Response(_DOCS_SCRIPT, media_type="text/javascript")

    if folder := web_build(settings):
        for suffix, media_type in _MEDIA_TYPES.items():
            mimetypes.add_type(media_type, suffix)
        app.frontend("/", directory=folder, fallback="index.html")
    else:
        app.add_api_route("/", lambda: PlainTextResponse(_UNBUILT, 404), include_in_schema=False)
    app.add_middleware(_NoPagesUnderApi)
    app.add_middleware(_CompressedAssets)


class _CompressedAssets:
    """A class downloads the app at one moment, over one wireless network."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._compressing = app, GZipMiddleware(app, compresslevel=4)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_text = (
            scope["type"] == "http"
            and scope["path"].endswith((".js", ".css"))
            and "/assets/" in scope["path"]
        )
        await (self._compressing if is_text else self._app)(scope, receive, send)


class _NoPagesUnderApi:
    """The web app answers any unknown address that a browser asks for. Under /api that must be a 404."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and f"{scope['path']}/".startswith("/api/"):
            others = [header for header in scope["headers"] if header[0] != b"accept"]
            scope["headers"] = [*others, (b"accept", b"application/json")]
        await self._app(scope, receive, send)
