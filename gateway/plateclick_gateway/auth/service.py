"""Authenticates requests, applies rate limits and issues user tokens."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode

from fastapi import Request

from plateclick_client.schemas.tokens import Token, TokenRequest
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.database import Database, utc_now
from plateclick_common.errors import AuthenticationError, RateLimitError
from plateclick_common.ids import generate_id
from plateclick_common.settings import DEFAULT_TENANT_ID, Settings
from plateclick_common.web.auth import Caller
from plateclick_gateway.auth import repository
from plateclick_gateway.auth.credentials import generate_user_token, hash_secret, is_generated_key, is_user_token
from plateclick_gateway.auth.rate_limiter import RateLimiter, get_client_address
from plateclick_gateway.auth.tenants import STARTUP_KEY_ID

MAX_GUESTS_PER_MINUTE = 60


@dataclass(frozen=True)
class Credential:
    """A verified API key or user token."""

    caller: Caller
    key_id: str
    """For a user token, the id of the API key that issued it."""
    secret: str


class AuthService:
    def __init__(self, settings: Settings, database: Database, recipes_client: RecipesClient) -> None:
        self._database = database
        self._recipes_client = recipes_client
        self._public_url = settings.public_url
        self._user_request_limiter = RateLimiter(settings.user_rate_limit)
        self._failed_login_limiter = RateLimiter(settings.failed_login_limit)
        self._guest_limiter = RateLimiter(MAX_GUESTS_PER_MINUTE)
        self._verified_key_digests: set[str] = set()

    async def authenticate(self, request: Request) -> Credential:
        """Verify the Authorization header, or raise AuthenticationError or RateLimitError."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        secret = secret.strip()
        if scheme.lower() != "bearer" or not secret:
            raise AuthenticationError("Send an API key or a user token in the header `Authorization: Bearer <secret>`.")
        verify_secret = self._verify_user_token if is_user_token(secret) else self._verify_api_key
        if credential := await verify_secret(request, secret):
            return credential
        if not self._failed_login_limiter.try_acquire(get_client_address(request)):
            raise self._build_failed_login_error()
        if is_user_token(secret):
            raise AuthenticationError(
                "This user token is invalid, expired or revoked. Request a new one from your app."
            )
        raise AuthenticationError("This API key is invalid or revoked. Create one with `plateclick keys create`.")

    async def identify_caller(self, request: Request) -> Caller:
        return (await self.authenticate(request)).caller

    async def issue_token(
        self, credential: Credential, user_id: str, request: TokenRequest, idempotency_key: str | None = None
    ) -> Token:
        caller = credential.caller
        caller.require_api_key()
        user = await self._recipes_client.get_user(caller, user_id)
        secret = generate_user_token(credential.secret, user.incarnation, idempotency_key)
        expires_at = utc_now() + timedelta(seconds=request.expires_in)
        expires_at = await self._database.write(
            repository.insert_token, hash_secret(secret), caller.tenant_id, credential.key_id, user, expires_at
        )
        quiz_url = f"{caller.origin}/quiz#{urlencode({'user': user_id, 'token': secret})}"
        return Token(token=secret, expires_at=expires_at, user_id=user_id, quiz_url=quiz_url)

    async def create_guest(self, request: Request) -> Token:
        """Create an anonymous user in the default tenant, and return a token for it."""
        if not self._guest_limiter.try_acquire(get_client_address(request)):
            raise RateLimitError(f"This address has exceeded the limit of {MAX_GUESTS_PER_MINUTE} new guests a minute.")
        caller = Caller(tenant_id=DEFAULT_TENANT_ID, origin=self._get_origin(request))
        user_id = generate_id("guest", size=8)
        await self._recipes_client.get_or_create_user(caller, user_id)
        return await self.issue_token(Credential(caller, STARTUP_KEY_ID, secret=""), user_id, TokenRequest())

    async def _verify_api_key(self, request: Request, secret: str) -> Credential | None:
        digest = hash_secret(secret)
        # Brute-force protection. It exempts keys that were verified before, and generated keys, which are unguessable.
        if (
            digest not in self._verified_key_digests
            and not is_generated_key(secret)
            and self._failed_login_limiter.is_exhausted(get_client_address(request))
        ):
            raise self._build_failed_login_error()
        api_key = await self._database.read_batched(repository.find_api_keys, digest)
        if api_key is None:
            return None
        self._verified_key_digests.add(digest)
        return Credential(Caller(tenant_id=api_key.tenant_id, origin=self._get_origin(request)), api_key.id, secret)

    async def _verify_user_token(self, request: Request, secret: str) -> Credential | None:
        token = await self._database.read_batched(repository.find_tokens, hash_secret(secret))
        if token is None or token.expires_at <= utc_now():
            return None
        if not self._user_request_limiter.try_acquire(token.incarnation):
            limit = self._user_request_limiter.limit_per_minute
            raise RateLimitError(f"This user has exceeded the limit of {limit} requests a minute.")
        origin = self._get_origin(request)
        caller = Caller(tenant_id=token.tenant_id, origin=origin, user_id=token.user_id, incarnation=token.incarnation)
        return Credential(caller, token.key_id, secret)

    def _build_failed_login_error(self) -> RateLimitError:
        limit = self._failed_login_limiter.limit_per_minute
        return RateLimitError(
            f"This address has exceeded the limit of {limit} failed logins a minute. Check your API key or user token."
        )

    def _get_origin(self, request: Request) -> str:
        return self._public_url or str(request.base_url).rstrip("/")
