"""The workbench's own files. They hold no data, so they need no key."""

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)
own = StaticFiles(packages=[("kgalign_api", "web")])
plotly = StaticFiles(packages=[("plotly", "package_data")])

# Plotly adds an empty style element, which this hash allows, and fills it through the CSSOM.
EMPTY = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {EMPTY}; img-src 'self';"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def page(request: Request) -> Response:
    return await static("index.html", request)


@router.get("/static/{name:path}")
async def static(name: str, request: Request) -> Response:
    files = plotly if name == "plotly.min.js" else own
    response = await files.get_response(name, request.scope)
    response.headers.update(HEADERS)
    return response
