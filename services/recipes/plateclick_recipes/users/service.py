"""The operations behind the user routes."""

from collections.abc import Iterable
from typing import Any

from plateclick_client.schemas.base import Page, PaginationParams
from plateclick_client.schemas.users import User, UserSettings
from plateclick_common.database import Database
from plateclick_common.errors import InvalidRequestError
from plateclick_common.web.auth import Caller
from plateclick_common.web.pagination import decode_cursor, paginate
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.analysis.traits import TRAITS
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.users import repository


class UserService:
    def __init__(self, database: Database, analyzer_provider: AnalyzerProvider) -> None:
        self._database = database
        self._analyzer_provider = analyzer_provider

    async def put_user(self, caller: Caller, user_id: str, settings: UserSettings) -> User:
        changes = _build_settings_changes(settings, self._analyzer_provider.get_analyzer().taxonomy)
        return await self._database.write_batched(repository.upsert_settings, caller, user_id, lambda _: changes)

    async def get_user(self, caller: Caller, user_id: str) -> User:
        record = await self._database.read(repository.get_user, caller, user_id)
        return record.to_user()

    async def list_users(self, caller: Caller, query: PaginationParams) -> Page[User]:
        after_id = decode_cursor(query.cursor)
        users = await self._database.read(repository.list_users, caller.tenant_id, after_id, query.limit + 1)
        items, next_cursor = paginate(users, query.limit, lambda user: user.id)
        return Page(items=items, next_cursor=next_cursor)

    def resolve_pantry_foods(self, names: list[str]) -> list[str]:
        """Return the canonical food names for `names`, without duplicates or staples."""
        taxonomy = self._analyzer_provider.get_analyzer().taxonomy
        return [food for food in _resolve_foods(taxonomy, names, "pantry") if not taxonomy.is_staple(food)]

    async def erase_user(self, caller: Caller, incarnation: str) -> None:
        await self._database.write(repository.erase_user, caller.tenant_id, incarnation)


def _build_settings_changes(settings: UserSettings, taxonomy: Taxonomy) -> dict[str, Any]:
    """Validate the foods and traits in `settings`, and return its non-null fields with canonical food names."""
    changes = settings.model_dump(exclude_none=True)
    if settings.avoid is not None:
        changes["avoided_foods"] = _resolve_foods(taxonomy, settings.avoid, "avoid")
    if corrections := settings.corrections:
        if unknown_traits := corrections.traits.keys() - TRAITS:
            raise InvalidRequestError.for_field(
                "corrections.traits", f"{min(unknown_traits)!r} is not one of {', '.join(TRAITS)}"
            )
        changes["corrections"]["ingredients"] = {
            _resolve_food(taxonomy, name, "corrections.ingredients"): preference
            for name, preference in corrections.ingredients.items()
        }
    return changes


def _resolve_foods(taxonomy: Taxonomy, names: Iterable[str], field: str) -> list[str]:
    return list(dict.fromkeys(_resolve_food(taxonomy, name, field) for name in names))


def _resolve_food(taxonomy: Taxonomy, name: str, field: str) -> str:
    """Return the canonical food name for `name`, or raise InvalidRequestError for `field`."""
    if food := taxonomy.find_food(name):
        return food
    # The quiz page (food-field.js) parses "not a known food" and "Did you mean ...?" from this message.
    suggestions = taxonomy.suggest_foods(name)
    hint = f"Did you mean {' or '.join(map(repr, suggestions))}?" if suggestions else "Try another name for it."
    raise InvalidRequestError.for_field(field, f"{name!r} is not a known food. {hint}")
