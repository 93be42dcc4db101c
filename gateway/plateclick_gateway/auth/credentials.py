"""The format and hashing of API keys and user tokens."""

import re
from hashlib import sha256

from plateclick_common.ids import generate_id

API_KEY_PREFIX = "pck"
USER_TOKEN_PREFIX = "pcu"
SECRET_BYTES = 24


def generate_api_key() -> str:
    return generate_id(API_KEY_PREFIX, size=SECRET_BYTES)


def generate_user_token(api_key: str, incarnation: str, idempotency_key: str | None) -> str:
    """Return a random token or, given `idempotency_key`, one that is derived from the arguments.

    A retry therefore gets the same token, although only its hash is stored.
    """
    return generate_id(USER_TOKEN_PREFIX, f"{api_key} {incarnation}", idempotency_key, SECRET_BYTES)


def hash_secret(secret: str) -> str:
    """Return the digest that is stored instead of `secret`. Secrets are long and random, so a fast hash suffices."""
    return sha256(secret.encode()).hexdigest()


def is_user_token(secret: str) -> bool:
    return secret.startswith(f"{USER_TOKEN_PREFIX}_")


def is_generated_key(secret: str) -> bool:
    """Return whether `secret` has the format of `generate_api_key`, unlike a key that an operator chose."""
    return re.fullmatch(f"{API_KEY_PREFIX}_[0-9a-f]{{{2 * SECRET_BYTES}}}", secret) is not None
