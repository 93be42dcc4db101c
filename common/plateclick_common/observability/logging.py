"""Logging configuration. Every log record carries the id of its request."""

import logging
import secrets
from contextvars import ContextVar

from pythonjsonlogger.json import JsonFormatter

from plateclick_common.settings import Settings

REQUEST_ID_HEADER = "x-request-id"
request_id: ContextVar[str] = ContextVar("request_id", default="")
request_log = logging.getLogger("plateclick_requests")
PROJECT_LOGGER_NAMES = (
    "plateclick",
    "plateclick_common",
    "plateclick_embedding",
    "plateclick_gateway",
    "plateclick_learner",
    "plateclick_recipes",
)


def generate_request_id() -> str:
    return secrets.token_hex(16)


def configure_logging(settings: Settings, service: str) -> None:
    """Log the project at INFO and libraries at WARNING, because httpx and others log URLs, which contain user ids."""
    handler = logging.StreamHandler()
    handler.addFilter(_add_request_id)
    if settings.log_format == "json":
        field_names = {"levelname": "level", "name": "logger"}
        handler.setFormatter(
            JsonFormatter(
                "%(levelname)s %(name)s %(message)s",
                rename_fields=field_names,
                static_fields={"service": service},
                timestamp="time",
            )
        )
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in PROJECT_LOGGER_NAMES:
        logging.getLogger(name).setLevel(logging.INFO)
    request_log.setLevel(logging.INFO if settings.log_requests else logging.WARNING)


def _add_request_id(record: logging.LogRecord) -> bool:
    record.request_id = request_id.get() or None
    return True
