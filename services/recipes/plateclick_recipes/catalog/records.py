"""A stored recipe, and the pure functions that create and update it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, compress
from typing import Any

from plateclick_client.schemas.recipes import Card, PhotoFlag, RecipeFields, RecipeInput
from plateclick_common.messages.catalog import RecipeAttributes, parse_food_names
from plateclick_recipes.analysis.analyzer import RecipeAnalysis, RecipeAnalyzer, build_search_text
from plateclick_recipes.analysis.evidence import (
    DECLARED_ALLERGENS_FIELD,
    METHOD_FIELD,
    NOTES_FIELD,
    REVIEW_FIELD,
    AnalysisWarning,
)
from plateclick_recipes.analysis.references import SUB_RECIPES_FIELD, find_references, to_name_key
from plateclick_recipes.analysis.sub_recipes import analyze_with_sub_recipes

_ANALYSIS_BATCH_SIZE = 125
_STORED_FIELDS = set(RecipeFields.model_fields)
_SAFETY_FIELDS = (DECLARED_ALLERGENS_FIELD, "ingredients_complete", NOTES_FIELD, SUB_RECIPES_FIELD, "allergen_codes")
"""These keep their values when an update omits them."""
_REVIEWED_FIELDS = ("title", "ingredients")
"""A change to one of these invalidates the recipe's review."""
_REVIEWED_PROSE_FIELDS = (METHOD_FIELD, "description")
"""So does a change to one of these, unless it was empty."""


@dataclass(frozen=True)
class RecipeRecord:
    """A row of the `recipes` table. `tables.py` describes each column."""

    tenant_id: str
    id: str
    fields: dict[str, Any]
    row: int = field(default=0, compare=False)
    revision: int = field(default=0, compare=False)
    deleted: bool = False
    photo: str | None = None
    photo_url: str | None = None
    photo_pending: bool = False
    photo_error: str | None = None
    photo_flag: PhotoFlag | None = None
    embedded_with: str | None = None
    analyzer_version: str = ""
    unknown_words: dict[str, str] | None = None
    search_text: str = ""
    embedding_text: str = ""
    attributes_json: str = ""
    title_key: str | None = None
    sub_recipe_names: list[str] | None = None
    sub_recipe_fields: dict[str, list[dict[str, Any]]] | None = None
    warnings: tuple[AnalysisWarning, ...] = field(default=(), compare=False)
    """Set by `with_analysis`. It has no column, so it is empty in a record that was read from the database."""

    def analyze(self, analyzer: RecipeAnalyzer) -> RecipeAnalysis:
        return analyze_with_sub_recipes(analyzer, self.fields, self.sub_recipe_fields or {})

    def with_analysis(self, analyzer: RecipeAnalyzer, analysis: RecipeAnalysis | None = None) -> RecipeRecord:
        """Return a copy in which every column that derives from `fields` is recomputed, from `analysis` if provided."""
        analysis = analysis or self.analyze(analyzer)
        embedding_text = self.embedding_text if self.deleted else analyzer.build_embedding_text(self.fields, analysis)
        return replace(
            self,
            analyzer_version=analyzer.version,
            unknown_words=analyzer.find_unknown_words(analysis) or None,
            search_text=build_search_text(self.fields, analysis),
            embedding_text=embedding_text,
            attributes_json=analyzer.build_attributes(self.id, self.fields, analysis).to_json(),
            warnings=analysis.warnings,
            title_key=to_name_key(self.fields["title"]),
            sub_recipe_names=None if self.deleted else list(find_references(analyzer.taxonomy, self.fields)) or None,
            embedded_with=self.embedded_with if embedding_text == self.embedding_text else None,
        )

    def with_current_analysis(self, analyzer: RecipeAnalyzer) -> RecipeRecord:
        """Return this record, reanalyzed only if another analyzer version produced it."""
        return self if self.analyzer_version == analyzer.version else self.with_analysis(analyzer)

    def with_photo(self, digest: str | None, url: str | None = None, error: str | None = None) -> RecipeRecord:
        """Return a copy with the photo `digest`. A changed or repaired photo makes the embedding pending."""
        record = replace(self, photo=digest, photo_url=url, photo_pending=False, photo_error=error)
        is_photo_unchanged = digest == self.photo and not self.photo_error
        return record if is_photo_unchanged else replace(record, embedded_with=None, photo_flag=None)

    def with_field(self, name: str, value: object, analyzer: RecipeAnalyzer) -> RecipeRecord:
        """Return a reanalyzed copy with the field `name` set to `value`, or removed if `value` is None."""
        fields = {**self.fields, name: value}
        if value is None:
            del fields[name]
        return replace(self, fields=fields).with_analysis(analyzer)

    def to_tombstone(self, analyzer: RecipeAnalyzer) -> RecipeRecord:
        """Return the record of this recipe after its deletion.

        It keeps the title, foods and embedding, so that answers about the recipe still count, and the safety fields.
        """
        fields = {
            "title": self.fields["title"],
            "ingredients": parse_food_names(self.with_current_analysis(analyzer).attributes_json),
            **self.get_retained_safety_fields(analyzer, invalidates_review=True),
        }
        tombstone = replace(self, deleted=True, fields=fields).with_analysis(analyzer)
        return replace(tombstone.with_photo(None), embedded_with=self.embedded_with)

    def get_retained_safety_fields(self, analyzer: RecipeAnalyzer, invalidates_review: bool) -> dict[str, Any]:
        """Return the fields that an update keeps when it omits them.

        If `invalidates_review` is set, the allergens that the review states become declared allergens, unless the
        title, the ingredients or a declaration is also a cause.
        """
        retained_fields = {name: self.fields[name] for name in _SAFETY_FIELDS if name in self.fields}
        if invalidates_review and REVIEW_FIELD in self.fields:
            names = (*_REVIEWED_FIELDS, DECLARED_ALLERGENS_FIELD, "ingredients_complete", REVIEW_FIELD)
            fields = {name: self.fields[name] for name in names if name in self.fields}
            causes = analyzer.analyze_recipe(fields).assessment.allergens
            reviewed_allergens = self.fields[REVIEW_FIELD]["allergens"]
            if review_only_allergens := [name for name in reviewed_allergens if causes[name] == [REVIEW_FIELD]]:
                declared_allergens = retained_fields.get(DECLARED_ALLERGENS_FIELD, [])
                retained_fields[DECLARED_ALLERGENS_FIELD] = [*declared_allergens, *review_only_allergens]
        return retained_fields

    def to_card(self, origin: str, analyzer: RecipeAnalyzer) -> Card:
        attributes = RecipeAttributes.from_json(self.with_current_analysis(analyzer).attributes_json)
        return attributes.to_card(origin, self.photo)


def is_reviewed_prose_changed(stored_fields: Mapping[str, Any], new_fields: Mapping[str, Any]) -> bool:
    """Return whether `new_fields` edits or removes an existing method or description. Filling an empty one does not."""
    return any(
        "".join(stored_fields.get(name) or "").strip() and stored_fields[name] != new_fields.get(name)
        for name in _REVIEWED_PROSE_FIELDS
    )


def _to_stored_fields(recipe: RecipeInput) -> dict[str, Any]:
    """Omit default values, except an explicit `ingredients_complete`, which says that a priced dish has a full list."""
    fields = recipe.model_dump(include=_STORED_FIELDS, exclude_defaults=True)
    if "ingredients_complete" in recipe.model_fields_set:
        fields["ingredients_complete"] = recipe.ingredients_complete
    return fields


def analyze_records(records: Iterable[RecipeRecord], analyzer: RecipeAnalyzer) -> Iterator[RecipeRecord]:
    """Yield `with_analysis` of each of `records`. Running each stage on a batch saves 3 to 8% of the CPU time."""
    for batch in batched(records, _ANALYSIS_BATCH_SIZE, strict=False):
        analyses = [record.analyze(analyzer) for record in batch]
        yield from [record.with_analysis(analyzer, analysis) for record, analysis in zip(batch, analyses, strict=True)]


@dataclass(frozen=True)
class RecipeUpsert:
    """A validated recipe that creates or replaces the record with its id."""

    record: RecipeRecord
    provided_fields: frozenset[str]
    """The fields that the caller set explicitly."""
    image: str | None
    """The URL of a photo to download."""
    analyzer: RecipeAnalyzer

    @classmethod
    def build_upserts(
        cls,
        tenant_id: str,
        recipes: Sequence[tuple[str, RecipeInput]],
        analyzer: RecipeAnalyzer,
        stored_fields_by_id: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> list[RecipeUpsert]:
        """Return an upsert for each id and recipe in `recipes`.

        A recipe that matches its entry in `stored_fields_by_id` is probably unchanged, so its analysis is deferred to
        `apply_to`, which usually reuses the stored one.
        """
        stored_fields_by_id = stored_fields_by_id or {}
        records = [RecipeRecord(tenant_id, recipe_id, _to_stored_fields(recipe)) for recipe_id, recipe in recipes]
        is_changed = [not record.fields.items() <= stored_fields_by_id.get(record.id, {}).items() for record in records]
        analyzed_records = analyze_records(compress(records, is_changed), analyzer)
        return [
            cls(
                next(analyzed_records) if changed else record,
                frozenset(recipe.model_fields_set),
                recipe.image,
                analyzer,
            )
            for record, changed, (_, recipe) in zip(records, is_changed, recipes, strict=True)
        ]

    def apply_to(
        self, stored_record: RecipeRecord | None, field_overrides: Mapping[str, Any] | None = None
    ) -> RecipeRecord:
        """Return the record that replaces `stored_record`, which may be a tombstone.

        If `stored_record` is active, `field_overrides` takes precedence over this upsert's fields.
        """
        fields = self.record.fields | (
            self._get_retained_fields(stored_record, field_overrides or {}) if stored_record else {}
        )
        if stored_record and not stored_record.deleted:
            record = self._update_active_record(stored_record, {**fields, **(field_overrides or {})})
        else:
            record = self._build_analyzed_record(fields)
        if "image" in self.provided_fields and self.image is None:
            return record.with_photo(None)
        if self.image and (self.image != record.photo_url or record.photo_error):
            # The current photo is kept until the new one has been downloaded.
            return replace(record, photo_url=self.image, photo_pending=True, photo_error=None)
        return record

    def _update_active_record(self, stored_record: RecipeRecord, fields: dict[str, Any]) -> RecipeRecord:
        """Return a record with `fields`, the photo of `stored_record` and, if it is still valid, its embedding."""
        if fields == stored_record.fields:  # if its analysis is outdated, the background task replaces it
            return stored_record
        record = self._build_analyzed_record(fields)
        is_embedding_valid = record.embedding_text == stored_record.embedding_text
        return replace(
            record,
            photo=stored_record.photo,
            photo_url=stored_record.photo_url,
            photo_pending=stored_record.photo_pending,
            photo_error=stored_record.photo_error,
            photo_flag=stored_record.photo_flag,
            embedded_with=stored_record.embedded_with if is_embedding_valid else None,
        )

    def _build_analyzed_record(self, fields: dict[str, Any]) -> RecipeRecord:
        if fields == self.record.fields and self.record.analyzer_version:
            return self.record
        return replace(self.record, fields=fields).with_analysis(self.analyzer)

    def _get_retained_fields(self, stored_record: RecipeRecord, field_overrides: Mapping[str, Any]) -> dict[str, Any]:
        """Return the fields of `stored_record` that keep their values because this upsert omits them."""
        is_review_valid = all(
            stored_record.fields.get(name) == self.record.fields.get(name) for name in _REVIEWED_FIELDS
        ) and not is_reviewed_prose_changed(stored_record.fields, {**self.record.fields, **field_overrides})
        invalidates_review = not is_review_valid and REVIEW_FIELD not in self.provided_fields
        retained_fields = stored_record.get_retained_safety_fields(self.analyzer, invalidates_review)
        if is_review_valid and REVIEW_FIELD in stored_record.fields:
            retained_fields[REVIEW_FIELD] = stored_record.fields[REVIEW_FIELD]
        return {name: value for name, value in retained_fields.items() if name not in self.provided_fields}
