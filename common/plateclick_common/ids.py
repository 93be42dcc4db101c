"""Id generation."""

import hmac
import secrets


def generate_id(prefix: str, scope: str = "", idempotency_key: str | None = None, size: int = 16) -> str:
    """Return a random id, or one derived from `scope` and `idempotency_key` so that a retry gets the same id."""
    if idempotency_key is None:
        return f"{prefix}_{secrets.token_hex(size)}"
    return f"{prefix}_{hmac.digest(scope.encode(), idempotency_key.encode(), 'sha256')[:size].hex()}"
