import asyncio

import httpx
import pytest
from fastapi import APIRouter

from plateclick_common import errors
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.clients.transports import create_asgi_transport
from plateclick_common.messages.catalog import VectorRequest
from plateclick_common.web.app import create_service_app
from plateclick_common.web.errors import to_error_response


def create_client(method, path, handler):
    router = APIRouter()
    router.add_api_route(path, handler, methods=[method])
    return RecipesClient(create_asgi_transport(create_service_app("recipes", router)))


def create_failing_client(error):
    async def raise_error():
        raise error

    return create_client("POST", "/internal/catalog/vectors", raise_error)


def test_timeout_of_an_in_process_service_is_a_503_that_names_the_service():
    async def sleep():
        await asyncio.sleep(60)

    with pytest.raises(errors.ServiceUnavailableError, match="recipes") as raised:
        asyncio.run(create_client("GET", "/slow", sleep).fetch_body("GET", "/slow", timeout_seconds=0.01))
    response = to_error_response(raised.value)
    assert response.status_code == httpx.codes.SERVICE_UNAVAILABLE and response.headers["retry-after"]


@pytest.mark.parametrize("error_type", [*errors.RequestError.__subclasses__(), errors.ServiceUnavailableError])
def test_caller_receives_the_exception_that_the_service_raised(error_type):
    with pytest.raises(errors.ApplicationError) as raised:
        asyncio.run(create_failing_client(error_type("The cause.")).fetch_body("POST", "/internal/catalog/vectors"))
    assert (type(raised.value), raised.value.detail) == (error_type, "The cause.")


def test_fetch_vectors_reports_a_changed_encoder():
    client = create_failing_client(errors.EncoderChangedError("The encoder changed."))
    with pytest.raises(errors.EncoderChangedError):
        asyncio.run(client.fetch_vectors("tenant", VectorRequest(encoder="previous", rows=[0])))
