"""The factory of every service's FastAPI app."""

from collections.abc import Awaitable, Callable, Sequence

from fastapi import APIRouter, FastAPI

from plateclick_common.tasks.background import BackgroundTask
from plateclick_common.web.errors import register_error_handlers

ReadinessCheck = Callable[[], Awaitable[object]]


def create_service_app(
    name: str,
    *routers: APIRouter,
    readiness_checks: Sequence[ReadinessCheck] = (),
    tasks: Sequence[BackgroundTask] = (),
    openapi_url: str | None = "/openapi.json",
) -> FastAPI:
    """Create an app whose /readyz succeeds if all `readiness_checks` do. The caller must run `app.state.tasks`."""
    app = FastAPI(
        title=name,
        openapi_url=openapi_url,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it would record user ids in URLs
    )
    app.state.tasks = tasks
    register_error_handlers(app)
    for router in routers:
        app.include_router(router)

    @app.get("/healthz", include_in_schema=False)
    async def check_liveness() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/readyz", include_in_schema=False)
    async def check_readiness() -> dict[str, str]:
        for check in readiness_checks:
            await check()
        return {"status": "ok"}

    return app
