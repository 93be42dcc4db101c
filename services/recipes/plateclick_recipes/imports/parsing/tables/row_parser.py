"""Parses one row of named values, from a table, a JSON object or front matter, into a recipe."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from msgspec import UNSET

from plateclick_client.schemas.recipes import is_web_url
from plateclick_recipes.imports.parsing.aliases import lookup_alias, normalize_name
from plateclick_recipes.imports.parsing.allergens.restriction_columns import (
    BLANK_MARKS,
    CLAIM_FIELDS,
    MappedCells,
    apply_restriction_columns,
)
from plateclick_recipes.imports.parsing.columns import RESTRICTION_FIELDS, SINGLE_ITEM_UNIT, TableColumn
from plateclick_recipes.imports.parsing.diagnostics import ImportDiagnostics
from plateclick_recipes.imports.parsing.entries import (
    INGREDIENTS_NOTE_NAME,
    NOTICE_NOTE_NAME,
    REMARK_NOTE_NAME,
    SECTION_NOTE_NAME,
    SHEET_NOTE_NAME,
    SOURCE_TITLE_NOTE_NAME,
    ParsedEntry,
    ParsedRecipe,
    RawRecipeFields,
    RejectedEntry,
)
from plateclick_recipes.imports.parsing.field_setters import (
    add_ingredient_notes,
    mark_ingredients_incomplete,
    parse_or_warn,
    set_description,
    set_ingredients,
    set_price,
    set_servings,
    set_total_minutes,
)
from plateclick_recipes.imports.parsing.tables.row_notes import (
    UNMAPPED_FIELDS,
    get_field_key,
    get_note_name,
    is_held_by_field,
    set_native_field,
)
from plateclick_recipes.imports.parsing.values.cells import (
    NULL_PLACEHOLDERS,
    SPREADSHEET_ERRORS,
    Cells,
    parse_boolean,
    parse_id,
    stringify_number,
)
from plateclick_recipes.imports.parsing.values.ingredient_lists import (
    MAX_INGREDIENT_LINE_LENGTH,
    IngredientList,
    detect_truncation,
    parse_ingredient_cell,
    parse_ingredient_lines,
)
from plateclick_recipes.imports.parsing.values.lists import (
    flatten_to_lines,
    is_nested,
    parse_if_literal,
    parse_labels,
    parse_literal,
    parse_steps,
)
from plateclick_recipes.imports.parsing.values.numbers import DecimalMark
from plateclick_recipes.imports.parsing.values.nutrition import parse_nutrient, parse_nutrition_cell
from plateclick_recipes.imports.parsing.values.prices import find_trailing_price, is_price_text

type ValuesByField = dict[str | None, Any]

_DURATION_FIELDS = ("total_minutes", "prep_minutes", "cook_minutes")
_TABLE_NOTE_NAMES = {NOTICE_NOTE_NAME, REMARK_NOTE_NAME, SECTION_NOTE_NAME, SHEET_NOTE_NAME, SOURCE_TITLE_NOTE_NAME}
_EXPORT_KEYS = {"declared_allergens", "notes", "sub_recipes"}
"""`plateclick export` always writes these. It omits `ingredients_complete` if the recipe does not state it."""


class RecipeRowParser:
    def __init__(
        self,
        columns: Sequence[TableColumn],
        diagnostics: ImportDiagnostics,
        decimal_mark: DecimalMark = ".",
        is_json: bool = False,
        has_unread_marks: bool = False,
    ) -> None:
        fields = {column.field for column in columns}
        has_ingredient_column = bool(fields & {"ingredients", "some_ingredients"})
        self._columns = columns
        self._diagnostics = diagnostics
        self._decimal_mark = decimal_mark
        self._is_json = is_json
        self._has_restriction_columns = bool(fields & RESTRICTION_FIELDS)
        self._is_patch = "allergen" in fields and not has_ingredient_column
        self._lacks_ingredient_column = not (is_json or has_ingredient_column or "description" in fields)
        self._is_export = is_json and _EXPORT_KEYS.issubset(column.name for column in columns)
        self._has_unread_marks = has_unread_marks
        self._has_description_column = bool(fields & {"description", "summary"})
        self._has_price_column = "price" in fields
        self._size_columns = [column for column in columns if "size" in lookup_alias("words", column.name)]
        self._note_names = frozenset(filter(None, map(get_note_name, columns)))
        if not is_json:
            self._note_names |= _TABLE_NOTE_NAMES

    def parse_row(self, row: Cells) -> ParsedEntry:
        """Return a ParsedRecipe or a RejectedEntry. `row` may be shorter than the header."""
        stripped_row = [value.strip() if isinstance(value, str) else value for value in row]
        cells = [
            (column, value)
            for column, value in zip(self._columns, stripped_row, strict=False)
            if value is not None and value != ""
        ]
        values = {column.field: value for column, value in cells}
        try:
            return self._parse_recipe(cells, values, len(row))
        except ValueError as error:
            return RejectedEntry(str(error), str(stringify_number(values["id"]))[:128] if "id" in values else None)

    def _parse_recipe(self, cells: MappedCells, values: ValuesByField, cell_count: int) -> ParsedRecipe:
        recipe_id = values.get("id", UNSET)
        title = values.get("title", UNSET)
        if "\ufffd" in f"{recipe_id}{title}":
            raise ValueError("the id or title has bytes that are invalid in the file's encoding; set `encoding`")
        if isinstance(recipe_id, date):
            raise ValueError("id: has been converted to a date; format the column as text")
        non_null_values = {field: value for field, value in values.items() if not self._is_null_placeholder(value)}
        fields = RawRecipeFields(
            id=stringify_number(recipe_id) if self._is_json else parse_id(recipe_id),
            title=stringify_number(title),
            course=_parse_single_label(non_null_values.get("course", UNSET)),
            cuisine=_parse_single_label(non_null_values.get("cuisine", UNSET)),
            credit=_parse_single_label(non_null_values.get("credit", UNSET)),
            source_url=stringify_number(non_null_values.get("source_url", UNSET)),
            tags=parse_labels(non_null_values.get("tags", UNSET)),
            menus=parse_labels(non_null_values.get("menus", UNSET)),
            sub_recipes=parse_labels(non_null_values.get("sub_recipes", UNSET)),
            review=parse_if_literal(non_null_values.get("review", UNSET)),
        )
        recipe = ParsedRecipe(fields, is_patch=self._is_patch, lacks_ingredient_column=self._lacks_ingredient_column)
        recipe.note_names = self._note_names
        if self._has_description_column:
            set_description(recipe, non_null_values.get("description", non_null_values.get("summary")))
        _set_photo(recipe, non_null_values)
        self._set_instructions(recipe, cells)
        self._set_ingredients(recipe, cells, non_null_values, cell_count)
        _apply_completeness_columns(recipe, non_null_values)
        self._append_components(recipe, cells)
        self._set_quantities(recipe, cells, non_null_values)
        self._apply_other_columns(recipe, cells)
        if self._has_restriction_columns:
            restriction_cells = [cell for cell in cells if self._is_restriction_value(*cell)]
            apply_restriction_columns(
                recipe, self._columns, restriction_cells, cell_count, self._diagnostics, self._has_unread_marks
            )
        return recipe

    def _is_null_placeholder(self, value: object) -> bool:
        return not self._is_json and isinstance(value, str) and value.lower() in NULL_PLACEHOLDERS

    def _is_restriction_value(self, column: TableColumn, value: object) -> bool:
        """A placeholder in an allergen column, or a failed formula, does not mean "no allergens"."""
        if column.field == "allergen" or not self._is_null_placeholder(value):
            return True
        return value in SPREADSHEET_ERRORS or (column.field in CLAIM_FIELDS and value in BLANK_MARKS)

    def _select_cells(self, cells: MappedCells, field: str) -> MappedCells:
        """Return the cells of `field` that are not null placeholders."""
        return [cell for cell in cells if cell[0].field == field and not self._is_null_placeholder(cell[1])]

    def _set_instructions(self, recipe: ParsedRecipe, cells: MappedCells) -> None:
        if steps := [value for _, value in self._select_cells(cells, "instructions")]:
            recipe.fields.instructions = (
                parse_steps(steps[0]) if len(steps) == 1 else list(map(stringify_number, steps))
            )

    def _set_ingredients(
        self, recipe: ParsedRecipe, cells: MappedCells, values: ValuesByField, cell_count: int
    ) -> None:
        ingredient_cells = self._select_cells(cells, "ingredients")
        if not ingredient_cells:
            _set_partial_ingredients(recipe, values.get("some_ingredients", values.get("description")))
            return
        first_value = ingredient_cells[0][1]
        if len(ingredient_cells) == 1 and isinstance(first_value, list | dict):
            # A JSON list is already split into lines, which are stored unchanged.
            lines = flatten_to_lines(first_value) if is_nested(first_value) else list(first_value)
            recipe.fields.ingredients = lines
            recipe.has_parsed_ingredients = self._is_export
            is_stated = self._is_export or "ingredients_complete" in values
            if not is_stated and (reason := detect_truncation(list(map(str, lines[-1:])))):
                mark_ingredients_incomplete(recipe, reason)
        else:
            set_ingredients(recipe, self._parse_ingredient_text(ingredient_cells, cells, cell_count))

    def _parse_ingredient_text(
        self, ingredient_cells: MappedCells, cells: MappedCells, cell_count: int
    ) -> IngredientList:
        texts = [str(stringify_number(value)) for _, value in ingredient_cells]
        has_one_line_per_cell = len(texts) > 1 or ingredient_cells[0][0].unit == SINGLE_ITEM_UNIT
        ingredients = parse_ingredient_lines(texts) if has_one_line_per_cell else parse_ingredient_cell(texts[0])
        raw_values = [value for column, value in cells if column.field == "ingredients"]
        if any(value in SPREADSHEET_ERRORS for value in (*ingredients.lines, *raw_values)):
            return ingredients._replace(incomplete_reason="a cell contains a spreadsheet error")
        if cell_count < len(self._columns) and self._columns[cell_count - 1].field == "ingredients":
            return ingredients._replace(incomplete_reason="the row ends in this column, and may be truncated")
        return ingredients

    def _append_components(self, recipe: ParsedRecipe, cells: MappedCells) -> None:
        """Extend the ingredients with columns such as "Sauce". A component alone is not an ingredient list."""
        for column, value in self._select_cells(cells, "more_ingredients"):
            flag = parse_boolean(value)
            if flag is False:
                continue
            lines = recipe.fields.ingredients
            is_price = not flag and not any(map(str.isalpha, str(value)))
            if is_price or not lines or not isinstance(lines, list):
                self._diagnostics.record_unused_column(column.name)
                recipe.source.append((column.name, value))
                continue
            if is_nested(value):
                recipe.source.append((INGREDIENTS_NOTE_NAME, value))
            value = column.name if flag else value
            component = (
                parse_ingredient_cell(value)
                if isinstance(value, str)
                else parse_ingredient_lines(flatten_to_lines(value))
            )
            recipe.fields.ingredients = [*lines, *component.lines]
            add_ingredient_notes(recipe, component.omitted_lines)
            if component.incomplete_reason:
                mark_ingredients_incomplete(recipe, component.incomplete_reason, column.name)

    def _set_quantities(self, recipe: ParsedRecipe, cells: MappedCells, values: ValuesByField) -> None:
        fields = recipe.fields
        if unit_by_field := {column.field: column.unit for column, _ in cells if column.field in _DURATION_FIELDS}:
            units = [unit_by_field.get(field, "") for field in _DURATION_FIELDS]
            set_total_minutes(recipe, *map(values.get, _DURATION_FIELDS), decimal_mark=self._decimal_mark, units=units)
        if self._has_price_column:
            column, price = next(iter(self._select_cells(cells, "price")), (TableColumn(""), None))
            set_price(recipe, price, self._decimal_mark, column.unit)
        elif not self._is_export and (price := self._find_implicit_price(cells, values)):
            set_price(recipe, price, self._decimal_mark)
        set_servings(recipe, values.get("servings"), self._decimal_mark)
        fields.nutrition = parse_or_warn(recipe, "nutrition", parse_nutrition_cell, values.get("nutrition"))
        for column, value in self._select_cells(cells, "nutrient"):
            key = column.subjects[0]
            amount = parse_or_warn(recipe, key, parse_nutrient, value, key, self._decimal_mark, column.unit)
            if amount is not UNSET:
                fields.nutrition = (fields.nutrition or {}) | {key: amount}

    def _find_implicit_price(self, cells: MappedCells, values: ValuesByField) -> str | None:
        """Return the price that ends the title, or that is in a column for a portion size, such as "Small"."""
        if self._size_columns:
            for column, value in cells:
                if column in self._size_columns and is_price_text(str(value)):
                    return str(value)
        return find_trailing_price(str(values.get("title", "")))

    def _apply_other_columns(self, recipe: ParsedRecipe, cells: MappedCells) -> None:
        """Collect metadata, report unmapped columns, and add each cell that a field may not hold to `source`."""
        for column, value in cells:
            if column.field == "metadata":
                recipe.fields.metadata = (recipe.fields.metadata or {}) | _parse_metadata(column, value)
            elif column.field in UNMAPPED_FIELDS:
                if self._is_json and set_native_field(recipe, column.name, value):
                    continue
                if column.field is None:
                    self._diagnostics.record_unused_column(column.name)
                if value in SPREADSHEET_ERRORS or not self._is_null_placeholder(value):
                    recipe.source.append((column.name, value))
            elif not is_held_by_field(recipe, str(column.field), value) and not self._is_null_placeholder(value):
                recipe.source.append((get_field_key(column), parse_if_literal(value)))


def _parse_single_label(value: object) -> Any:
    """Return `value` as text, or the first line of a list or an object."""
    return next(iter(flatten_to_lines(value)), None) if isinstance(value, list | dict) else stringify_number(value)


def _set_photo(recipe: ParsedRecipe, values: ValuesByField) -> None:
    """Set `image` from a URL and `photo_path` from a path. Either column may hold either."""
    image = stringify_number(values.get("image"))
    if isinstance(image, str) and isinstance(images := parse_literal(image), list):
        image = images
    if isinstance(image, list):
        image = image[0] if image else None
    if isinstance(image, str) and not is_web_url(image):
        recipe.photo_path = image
    elif image:
        recipe.fields.image = image
    if photo_file := stringify_number(values.get("photo_file")):
        if is_web_url(str(photo_file)):
            recipe.fields.image = recipe.fields.image or photo_file
        else:
            recipe.photo_path = str(photo_file)


def _set_partial_ingredients(recipe: ParsedRecipe, value: object) -> None:
    """Use a list of main ingredients, or a description, as an incomplete ingredient list."""
    if not value:
        return
    if isinstance(value, list):
        recipe.fields.ingredients = value
    else:
        recipe.fields.ingredients = parse_literal(str(value)) or [str(value)[:MAX_INGREDIENT_LINE_LENGTH]]
    recipe.fields.ingredients_complete = False


def _apply_completeness_columns(recipe: ParsedRecipe, values: ValuesByField) -> None:
    """Apply `ingredients_complete` and `ingredient_count`. Neither overrides evidence that the list is incomplete."""
    fields = recipe.fields
    if "ingredients_complete" in values:
        is_complete = parse_boolean(values["ingredients_complete"])
        if is_complete is None:
            raise ValueError("ingredients_complete: must be true or false")
        fields.ingredients_complete = is_complete and fields.ingredients_complete is not False
    stated_count = str(stringify_number(values.get("ingredient_count", "")))
    lines = fields.ingredients or []
    if stated_count.isdecimal() and int(stated_count) > len(lines):
        set_ingredients(
            recipe, IngredientList(lines, f"the row states {stated_count} ingredients but has {len(lines)}")
        )


def _parse_metadata(column: TableColumn, value: object) -> dict[str, Any]:
    """Parse a column named "metadata" as a JSON object, and any other column as one key."""
    if not isinstance(value, str | int | float | list | dict):
        value = str(value)
    if normalize_name(column.name) != "metadata":
        return {column.name.removeprefix("metadata."): value}
    if not isinstance(metadata := parse_if_literal(value), dict):
        raise ValueError("metadata: must be a JSON object")
    return metadata
