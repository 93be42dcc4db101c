"""Routers and dependencies."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError

from plateclick_client.schemas.errors import UNKNOWN_FIELD_MESSAGE, to_field_errors
from plateclick_common.errors import (
    InvalidRequestError,
)

PHOTO_REQUEST_BODY = {"required": True, "content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}


class StrictQueryRoute(APIRoute):
    """Rejects query parameters that the route does not declare, which FastAPI would ignore."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle_request = super().get_route_handler()
        declared_names: set[str] = set()
        for parameter in self.dependant.query_params:
            declared_names |= getattr(parameter.field_info.annotation, "model_fields", {parameter.alias: None}).keys()

        declared_names |= {parameter["name"] for parameter in (self.openapi_extra or {}).get("parameters", [])}

        async def reject_unknown_parameters(request: Request) -> Response:
            if unknown_names := request.query_params.keys() - declared_names:
                raise InvalidRequestError.for_field(min(unknown_names), UNKNOWN_FIELD_MESSAGE)
            return await handle_request(request)

        return reject_unknown_parameters


def create_public_router(tag: str, route_class: type[StrictQueryRoute] = StrictQueryRoute) -> APIRouter:
    return APIRouter(
        prefix="/v1", tags=[tag], route_class=route_class, generate_unique_id_function=lambda route: route.name
    )


def create_internal_router() -> APIRouter:
    """Create a router for calls between services. The gateway does not proxy its routes."""
    return APIRouter(prefix="/internal", include_in_schema=False)


def depend_on_app_state(name: str) -> Any:
    """Return a dependency on the attribute `name` that `create_app` set on `app.state`."""

    async def get_attribute(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(get_attribute)


def create_query_dependency(model: type[BaseModel]) -> tuple[Any, dict[str, Any]]:
    """Return a dependency that parses the query string as `model`, and the route's `openapi_extra`.

    It reads only the provided parameters, whereas FastAPI's `Query()` looks up every field. Use it only on a hot route.
    """
    field_schemas = model.model_json_schema()["properties"]
    list_field_names = {name for name, schema in field_schemas.items() if schema.get("type") == "array"}

    async def parse_query(request: Request) -> BaseModel:
        query = request.query_params
        values = {name: query.getlist(name) if name in list_field_names else query[name] for name in query}
        try:
            return model.model_validate(values)
        except ValidationError as error:
            raise InvalidRequestError.from_field_errors(*to_field_errors(error.errors())) from error

    parameters = [
        {"name": name, "in": "query", "description": schema.get("description", ""), "schema": schema}
        for name, schema in field_schemas.items()
    ]
    return Depends(parse_query), {"parameters": parameters}
