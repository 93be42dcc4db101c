"""The route that creates user tokens, and the authentication dependency of the gateway's own routes."""

from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, Request

from plateclick_client.schemas.tokens import Token, TokenRequest
from plateclick_common.web.auth import IdempotencyKey, UserId
from plateclick_common.web.routing import create_public_router, depend_on_app_state
from plateclick_gateway.auth.service import AuthService, Credential
from plateclick_gateway.proxy.bodies import SizeLimitedRoute
from plateclick_gateway.proxy.paths import validate_path_parameters

router = create_public_router("Users", SizeLimitedRoute)
AuthServiceDep = Annotated[AuthService, depend_on_app_state("auth_service")]


async def _authenticate_request(request: Request, auth_service: AuthServiceDep) -> Credential:
    validate_path_parameters(request)
    return await auth_service.authenticate(request)


CredentialDep = Annotated[Credential, Depends(_authenticate_request)]


@router.post("/users/{user_id}/tokens", status_code=HTTPStatus.CREATED)
async def create_token(
    user_id: UserId,
    credential: CredentialDep,
    auth_service: AuthServiceDep,
    request: TokenRequest | None = None,
    idempotency_key: IdempotencyKey = None,
) -> Token:
    """Create a token for the user's browser or phone.

    It grants access to that user's settings, quizzes and results, and read-only access to recipes.
    """
    return await auth_service.issue_token(credential, user_id, request or TokenRequest(), idempotency_key)
