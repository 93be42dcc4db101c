"""Swagger UI and the OpenAPI document, which is merged from the gateway's and the services' documents."""

from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from plateclick_client.schemas.errors import ProblemDocument
from plateclick_common.clients.base import ServiceClient
from plateclick_common.web.errors import PROBLEM_MEDIA_TYPE

TAG_DESCRIPTIONS = {
    "Recipes": "The recipe catalog. A user token has read-only access.",
    "Imports": "Import recipes and events from files. Requires an API key.",
    "Users": "Users, identified by your own ids, and the tokens for their devices.",
    "Quizzes": "The photo quiz: two grids and thirteen pairs of dishes, in under a minute.",
    "History": "Events that record what users opened, cooked and liked.",
    "Results": "Recommendations, rankings and taste profiles.",
    "Search": "Search by text, by photo or by similar recipe, within a user's dietary restrictions.",
    "Plans": "Meal plans for one or more days.",
    "Jobs": "Background jobs. Requires an API key.",
}
ERROR_RESPONSE = {
    "description": "An RFC 9457 problem document, whose `detail` states the cause and how to fix it.",
    "content": {PROBLEM_MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDocument"}}},
}


def add_openapi_routes(app: FastAPI, service_clients: Sequence[ServiceClient]) -> None:
    """Add /docs and /openapi.json. Swagger UI's assets are served locally, so /docs works without internet access."""

    @app.get("/docs", include_in_schema=False)
    async def get_swagger_ui() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="PlateClick API",
            swagger_js_url="docs/assets/swagger-ui-bundle.js",
            swagger_css_url="static/reference.css",
            swagger_favicon_url="static/icon.svg",
            swagger_ui_parameters={"defaultModelsExpandDepth": -1, "validatorUrl": None},
        )

    @app.get("/openapi.json", include_in_schema=False)
    async def get_openapi_document() -> JSONResponse:
        service_documents = [await client.fetch_openapi_document() for client in service_clients]
        return JSONResponse(merge_openapi_documents([*service_documents, app.openapi()]))

    app.mount("/docs/assets", StaticFiles(packages=[("fastapi_offline", "static")]))


def merge_openapi_documents(documents: list[dict[str, Any]]) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    problem_schema = ProblemDocument.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas = {**problem_schema.pop("$defs"), "ProblemDocument": problem_schema}
    for document in documents:
        schemas |= document["components"]["schemas"]
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                paths.setdefault(path, {})[method] = _normalize_operation(operation)
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    description = (files(__package__) / "reference.md").read_text(encoding="utf-8")
    bearer_scheme = {"type": "http", "scheme": "bearer", "description": "An API key or a user token."}
    return {
        "openapi": documents[0]["openapi"],
        "info": {"title": "PlateClick", "version": version("plateclick"), "description": description},
        "tags": [{"name": name, "description": text} for name, text in TAG_DESCRIPTIONS.items()],
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"bearer": bearer_scheme}},
    }


def _normalize_operation(operation: dict[str, Any]) -> dict[str, Any]:
    """Put the summary in sentence case, and replace FastAPI's error responses with ERROR_RESPONSE."""
    responses = {status: response for status, response in operation["responses"].items() if status.startswith("2")}
    responses["default"] = ERROR_RESPONSE
    return {**operation, "summary": operation["summary"].capitalize(), "responses": responses}
