"""The public routes for recipes and the catalog."""

from typing import Annotated

from fastapi import Path, Query, Request, Response

from plateclick_client.schemas.base import Id, Page, PaginationParams
from plateclick_client.schemas.recipes import (
    BatchOutcome,
    CatalogStatus,
    ExportedRecipe,
    Recipe,
    RecipeBatch,
    RecipeInput,
    RecipeQuery,
    Review,
    UnknownLine,
)
from plateclick_common.web.auth import ApiKeyCallerDep, CallerDep
from plateclick_common.web.routing import PHOTO_REQUEST_BODY, create_public_router, depend_on_app_state
from plateclick_recipes.catalog.service import RecipeService

JPEG_RESPONSE = {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}

router = create_public_router("Recipes")
RecipeServiceDep = Annotated[RecipeService, depend_on_app_state("recipe_service")]
RecipeId = Annotated[Id, Path(description="Your own id for the recipe.")]


@router.put("/recipes/{recipe_id}")
async def put_recipe(
    recipe_id: RecipeId, recipe: RecipeInput, caller: ApiKeyCallerDep, service: RecipeServiceDep
) -> Recipe:
    """Create or replace a recipe. It is embedded in the background, after which `embedded` is true."""
    return await service.put_recipe(caller, recipe_id, recipe)


@router.post("/recipes")
async def put_many_recipes(batch: RecipeBatch, caller: ApiKeyCallerDep, service: RecipeServiceDep) -> BatchOutcome:
    """Create or replace up to 500 recipes atomically. The request is idempotent."""
    return await service.put_recipes(caller, batch)


@router.put("/recipes/{recipe_id}/image", openapi_extra={"requestBody": PHOTO_REQUEST_BODY})
async def put_photo(
    recipe_id: RecipeId, request: Request, caller: ApiKeyCallerDep, service: RecipeServiceDep
) -> Recipe:
    """Set the photo from a JPEG, PNG, WebP or AVIF body. Its EXIF orientation is applied and its metadata removed."""
    return await service.set_photo(caller, recipe_id, await request.body())


@router.get("/recipes/{recipe_id}/image", response_class=Response, responses={200: JPEG_RESPONSE})
async def get_photo(recipe_id: RecipeId, caller: ApiKeyCallerDep, service: RecipeServiceDep) -> Response:
    """Download the stored photo, for an export. To display it, use the recipe's `image_url`."""
    return Response(await service.get_photo(caller, recipe_id), media_type="image/jpeg")


@router.get("/recipes/{recipe_id}")
async def get_recipe(recipe_id: RecipeId, caller: CallerDep, service: RecipeServiceDep) -> Recipe:
    """Get a recipe's provided fields and the fields that are derived from them."""
    return await service.get_recipe(caller, recipe_id)


@router.get("/recipes")
async def list_recipes(
    query: Annotated[RecipeQuery, Query()], caller: CallerDep, service: RecipeServiceDep
) -> Page[Recipe]:
    """List recipes in order of id. No dietary restriction is applied; the recommendation and search routes do that."""
    return await service.list_recipes(caller, query)


@router.put("/recipes/{recipe_id}/review")
async def put_review(recipe_id: RecipeId, review: Review, caller: ApiKeyCallerDep, service: RecipeServiceDep) -> Recipe:
    """State the recipe's complete allergens and diets. Editing the title, list, description or method clears it."""
    return await service.set_review(caller, recipe_id, review)


@router.delete("/recipes/{recipe_id}/review")
async def delete_review(recipe_id: RecipeId, caller: ApiKeyCallerDep, service: RecipeServiceDep) -> Recipe:
    """Remove the recipe's review."""
    return await service.set_review(caller, recipe_id, None)


@router.delete("/recipes/{recipe_id}", status_code=204)
async def delete_recipe(recipe_id: RecipeId, caller: ApiKeyCallerDep, service: RecipeServiceDep) -> None:
    """Delete a recipe and its photo, if it exists. Users' answers about it still affect their profiles."""
    await service.delete_recipe(caller, recipe_id)


@router.get("/catalog")
async def get_catalog_status(caller: ApiKeyCallerDep, service: RecipeServiceDep) -> CatalogStatus:
    """Get the number of recipes, and how many of them have background processing pending."""
    return await service.get_status(caller)


@router.get("/catalog/export")
async def list_exported_recipes(
    query: Annotated[PaginationParams, Query()], caller: ApiKeyCallerDep, service: RecipeServiceDep
) -> Page[ExportedRecipe]:
    """List recipes in order of id, without derived fields. This is the fastest way to read the whole catalog."""
    return await service.list_exported_recipes(caller, query)


@router.get("/catalog/unknown-lines")
async def list_unknown_lines(
    query: Annotated[PaginationParams, Query()], caller: ApiKeyCallerDep, service: RecipeServiceDep
) -> Page[UnknownLine]:
    """List the unrecognized words in ingredient lines, starting with those that affect the most recipes."""
    return await service.list_unknown_lines(caller, query)
