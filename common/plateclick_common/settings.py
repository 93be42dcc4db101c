"""Every setting, read from PLATECLICK_* environment variables."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_TENANT_ID = "default"
DEFAULT_MODEL = "google/siglip2-base-patch16-224"
DEFAULT_MODEL_REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
REVISION_FILE = "revision"
"""The file that holds the revision of a model directory written by `plateclick encoder train` or `fetch`."""


def _split_names(names: str | list[str]) -> list[str]:
    return names.lower().replace(",", " ").split() if isinstance(names, str) else names


def _require_url_scheme(*schemes: str) -> AfterValidator:
    def validate_url(url: SecretStr) -> SecretStr:
        parts = urlsplit(url.get_secret_value())
        if parts.scheme not in schemes:
            raise ValueError(f"must start with {schemes[0]}://")
        try:
            _ = parts.port
        except ValueError:  # the original message would quote part of the password
            raise ValueError("has an invalid port, or a password that is not percent-encoded") from None
        return url

    return AfterValidator(validate_url)


def _validate_origin(text: str) -> str:
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/*?#]+/?", text):
        raise ValueError(f"{text!r} is not an origin, such as https://app.example.com, or *")
    return text.rstrip("/")


def _validate_internal_secret(secret: SecretStr) -> SecretStr:
    if not re.fullmatch("[!-~]{32,}", secret.get_secret_value()):
        raise ValueError("must be 32 or more ASCII characters without spaces; deploy/write-env makes one")
    return secret


AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
BaseUrl = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLATECLICK_", env_ignore_empty=True)

    url: BaseUrl = "http://127.0.0.1:8000"
    api_key: SecretStr | None = None
    public_url: BaseUrl | None = None
    data_dir: AbsolutePath = Field(default_factory=lambda: user_data_path("plateclick"))
    cache_dir: AbsolutePath = Field(default_factory=lambda: user_cache_path("plateclick"))
    fetch_images: bool = True
    fetch_allowed_hosts: Annotated[list[str], NoDecode, BeforeValidator(_split_names)] = []
    train_interval: float = Field(default=3600, ge=0)
    foods_file: AbsolutePath | None = None
    ueda: dict[str, float | str] = {}
    encoder_model: str = DEFAULT_MODEL
    encoder_revision: str | None = None
    encoder_device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    embedding_batches: int = Field(default=1, ge=1, le=64)

    cors_origins: Annotated[
        list[Annotated[str, AfterValidator(_validate_origin)]], NoDecode, BeforeValidator(_split_names)
    ] = []
    user_rate_limit: int = Field(default=600, ge=1)
    failed_login_limit: int = Field(default=60, ge=1)
    max_requests: int = Field(default=256, ge=1)

    log_format: Literal["text", "json"] = "text"
    log_requests: bool = False
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(default=None, ge=1, le=65535)

    database_url: Annotated[SecretStr, _require_url_scheme("postgresql", "postgres", "postgresql+psycopg2")] | None = (
        None
    )
    redis_url: Annotated[SecretStr, _require_url_scheme("redis", "rediss")] | None = None
    photos_url: Annotated[SecretStr, _require_url_scheme("s3")] | None = None
    internal_secret: Annotated[SecretStr, AfterValidator(_validate_internal_secret)] | None = None
    recipes_url: BaseUrl = "http://recipes:8000"
    learner_url: BaseUrl = "http://learner:8000"
    embedding_url: BaseUrl = "http://embedding:8000"

    @model_validator(mode="after")
    def _read_local_encoder_revision(self) -> Self:
        if not self.encoder_revision and (file := Path(self.encoder_model, REVISION_FILE)).is_file():
            self.encoder_revision = file.read_text("utf-8").strip()
        return self

    @property
    def revision(self) -> str:
        """The encoder's revision. The default model is pinned, so that an upstream change never mixes vectors."""
        return self.encoder_revision or (DEFAULT_MODEL_REVISION if self.encoder_model == DEFAULT_MODEL else "main")

    @property
    def encoder(self) -> str:
        """The id of the embedding space. Two vectors are comparable only if they have the same one."""
        return f"{self.encoder_model}@{self.revision}"
