"""The routes of the web pages and their static files."""

from http import HTTPStatus
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from plateclick_client.schemas.allergen_codes import CODE_SCHEMES
from plateclick_client.schemas.tokens import Token
from plateclick_common.errors import PermissionDeniedError
from plateclick_gateway.auth.endpoints import AuthServiceDep, CredentialDep

PAGES_DIRECTORY = Path(__file__).parent
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
)
STATIC_FILE_HEADERS = {"cache-control": "no-cache", "x-content-type-options": "nosniff"}


class CrossOriginStaticFiles(StaticFiles):
    """Lets any origin load the widget, so that the widget can report when that origin may not call the API."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update({**STATIC_FILE_HEADERS, "access-control-allow-origin": "*"})
        return response


def add_page_routes(app: FastAPI, demo: bool) -> None:
    """Add the pages to `app`. With `demo`, also add /demo, which creates guest users without authentication."""
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def redirect_root() -> RedirectResponse:
        return RedirectResponse("demo" if demo else "docs")

    @router.get("/quiz")
    async def get_quiz_page() -> FileResponse:
        return _build_page_response("quiz.html", CONTENT_SECURITY_POLICY)

    @router.get("/quiz/user")
    async def get_token_user(credential: CredentialDep, response: Response) -> dict[str, str]:
        if credential.caller.user_id is None:
            raise PermissionDeniedError(
                "The widget was given a key, which every visitor can read. Revoke that API key, "
                "and give the widget a user token from POST /v1/users/{id}/tokens."
            )
        response.headers["cache-control"] = "no-store"
        return {"user_id": credential.caller.user_id}

    @router.get("/console")
    async def get_console_page() -> FileResponse:
        return _build_page_response("console.html", f"{CONTENT_SECURITY_POLICY}; frame-ancestors 'none'")

    @router.get("/console/code-schemes")
    async def get_code_schemes() -> dict[str, str]:
        return CODE_SCHEMES

    if demo:
        router.add_api_route("/demo", get_quiz_page)

        @router.post("/demo/guests", status_code=HTTPStatus.CREATED)
        async def create_guest(request: Request, auth_service: AuthServiceDep) -> Token:
            return await auth_service.create_guest(request)

    app.include_router(router)
    app.mount("/static", CrossOriginStaticFiles(directory=PAGES_DIRECTORY / "static"))


def _build_page_response(file_name: str, content_security_policy: str) -> FileResponse:
    security_headers = {"content-security-policy": content_security_policy, "referrer-policy": "no-referrer"}
    return FileResponse(PAGES_DIRECTORY / file_name, headers=STATIC_FILE_HEADERS | security_headers)
