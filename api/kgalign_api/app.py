"""The HTTP API. Workers do the aligning: it never loads torch, and numba only to explain a pair."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

from kgalign.store.problems import Problem
from kgalign.store.store import Store
from kgalign_api import views
from kgalign_api.body_limit import BodyLimit
from kgalign_api.guard import OPEN_PATHS, Guard, job_read_by
from kgalign_api.open_results import OpenResults
from kgalign_api.problems import handle_errors, problems
from kgalign_api.routes import (
    alignments,
    artifacts,
    decisions,
    docs,
    events,
    explanations,
    exports,
    graphs,
    jobs,
    methods,
    metrics,
    probes,
    reconciliation,
    tokens,
)
from kgalign_api.service import Dispatcher
from kgalign_api.timing import Timing
from kgalign_api.views import page

# Routes are tried in order, so the busiest come first.
ROUTES = (
    alignments,
    probes,
    jobs,
    events,
    decisions,
    explanations,
    exports,
    tokens,
    artifacts,
    graphs,
    methods,
    metrics,
    reconciliation,
    docs,
    page,
)
SECURITY = {
    "key": {"type": "http", "scheme": "bearer", "description": "From `kgalign keys create`."},
    "token": {"type": "apiKey", "in": "query", "name": "token", "description": "Reads one job."},
}


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        schema = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= schema.pop("$defs") | {"Problem": schema}
        document["components"]["securitySchemes"] = SECURITY
        # The empty requirement is that of a service that has never had a key.
        document["security"] = [{"key": []}, {}]
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                if OPEN_PATHS.fullmatch(path):
                    operation["security"] = []
                elif job_read_by(method.upper(), path, b"job=any"):
                    operation["security"] = [{"key": []}, {"token": []}, {}]
                for parameter in operation.get("parameters", []):
                    _drop_null(parameter["schema"])
        return document


def create_app(store: Store, dispatcher: Dispatcher, *, exposed: bool = False) -> FastAPI:
    """A service that is `exposed` beyond loopback needs keys even before it has one."""
    app = Api(
        title="kgalign",
        version=version("kgalign"),
        summary="Aligns two knowledge graphs: candidates, probabilities and dangling verdicts.",
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        responses=problems(401, 403, 422, 503),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store, app.state.dispatcher, app.state.results = store, dispatcher, OpenResults(store)
    for router in (*(module.router for module in ROUTES), *views.ROUTERS):
        app.include_router(router)
    handle_errors(app)
    # The last is the outermost. A browser's preflight has no key, and a refusal needs CORS too.
    app.add_middleware(BodyLimit, max_upload=int(store.deployment.max_upload))
    app.add_middleware(Guard, store=store, exposed=exposed)
    if origins := store.deployment.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["*"],
        )
    app.state.registry = metrics.new_registry(store)
    app.add_middleware(Timing, registry=app.state.registry)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    releasing = asyncio.create_task(app.state.results.release_deleted())
    yield
    releasing.cancel()


def _drop_null(schema: dict[str, Any]) -> None:
    """A parameter can be left out, but a URL has no way to say null."""
    if {"type": "null"} in schema.get("anyOf", []):
        schema.update(schema.pop("anyOf")[0])
