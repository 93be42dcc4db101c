"""The caller's identity and permissions. The gateway authenticates, and each service authorizes."""

import json
from typing import Annotated

from fastapi import Depends, Header, Path, Request
from pydantic import BaseModel

from plateclick_client.schemas.base import Id
from plateclick_common.errors import (
    AuthenticationError,
    NotFoundError,
    PermissionDeniedError,
)

CALLER_HEADER = "x-plateclick-caller"


class Caller(BaseModel, frozen=True):
    """The holder of a tenant's API key or, if `user_id` is set, of that user's token."""

    tenant_id: str
    origin: str = ""
    user_id: str | None = None
    incarnation: str | None = None

    def to_headers(self) -> dict[str, str]:
        return {CALLER_HEADER: json.dumps(vars(self))}

    def require_api_key(self) -> None:
        if self.user_id is not None:
            raise PermissionDeniedError("A user token cannot do this. Call it from your server, with the tenant's key.")

    def require_user_access(self, user_id: str) -> None:
        if self.user_id not in (None, user_id):
            raise PermissionDeniedError("This token belongs to another user.")

    def require_existing_user(self, user_id: str, incarnation: str | None) -> str:
        """Return `incarnation`. Raise if it is None, or if the caller's token was issued for another incarnation."""
        if self.user_id is not None and self.incarnation != incarnation:
            raise AuthenticationError("This token's user has been erased.")
        if incarnation is None:
            raise NotFoundError(f"There is no user {user_id!r}. Create one with PUT /v1/users/{{user_id}}.")
        return incarnation


async def _get_caller(request: Request) -> Caller:
    return Caller.model_validate_json(request.headers[CALLER_HEADER])


CallerDep = Annotated[Caller, Depends(_get_caller)]
UserId = Annotated[Id, Path(description="Your own id for the user.")]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="A retry with the same key returns the original result."),
]


async def _get_api_key_caller(request: Request) -> Caller:
    (caller := await _get_caller(request)).require_api_key()
    return caller


async def _get_user_caller(request: Request) -> Caller:
    (caller := await _get_caller(request)).require_user_access(request.path_params["user_id"])
    return caller


ApiKeyCallerDep = Annotated[Caller, Depends(_get_api_key_caller)]
UserCallerDep = Annotated[Caller, Depends(_get_user_caller)]
