"""The HTTP API. It never loads torch or numba: workers do the aligning."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

from kgalign.store.problems import Problem
from kgalign.store.store import Store
from kgalign_api.guard import Guard
from kgalign_api.open_results import OpenResults
from kgalign_api.problems import handle_errors, problems
from kgalign_api.routes import (
    alignments,
    artifacts,
    docs,
    events,
    exports,
    graphs,
    jobs,
    methods,
    probes,
    reconciliation,
)
from kgalign_api.service import Dispatcher

# Routes are tried in order, so the busiest come first.
ROUTES = (
    alignments,
    probes,
    jobs,
    events,
    exports,
    artifacts,
    graphs,
    methods,
    reconciliation,
    docs,
)


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        schema = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= schema.pop("$defs") | {"Problem": schema}
        for operations in document["paths"].values():
            for operation in operations.values():
                for parameter in operation.get("parameters", []):
                    _drop_null(parameter["schema"])
        return document


def create_app(store: Store, dispatcher: Dispatcher) -> FastAPI:
    app = Api(
        title="kgalign",
        version=version("kgalign"),
        summary="Aligns two knowledge graphs: candidates, probabilities and dangling verdicts.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        responses=problems(403, 422, 503),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store, app.state.dispatcher, app.state.results = store, dispatcher, OpenResults(store)
    for module in ROUTES:
        app.include_router(module.router)
    handle_errors(app)
    if origins := store.deployment.origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]
        )
    app.add_middleware(Guard, deployment=store.deployment)
    return app


def _drop_null(schema: dict[str, Any]) -> None:
    """A parameter can be left out, but a URL has no way to say null."""
    if {"type": "null"} in schema.get("anyOf", []):
        schema.update(schema.pop("anyOf")[0])
