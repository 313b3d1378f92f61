"""The page's files, and Plotly from its installed package."""

from collections.abc import Awaitable, Callable
from importlib.metadata import distribution
from pathlib import Path

from aiohttp import web

STATIC = Path(__file__).with_name("static")
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def page_files() -> dict[str, Path]:
    """The file behind each path. Only these are served, so no request names a file."""
    own = {f"/static/{file.relative_to(STATIC).as_posix()}": file for file in STATIC.rglob("*.*")}
    plotly = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    return {"/": STATIC / "index.html", "/static/plotly.min.js": plotly, **own}


def serve_file(file: Path) -> Callable[[web.Request], Awaitable[web.StreamResponse]]:
    async def serve(request: web.Request) -> web.StreamResponse:
        headers = {
            "Content-Type": f"{CONTENT_TYPES[file.suffix]}; charset=utf-8",
            "Cache-Control": "no-cache",
        }
        return web.FileResponse(file, headers=headers)

    return serve
