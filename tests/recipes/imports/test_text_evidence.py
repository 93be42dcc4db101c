"""Seeded property tests that run every import format through the parser and the analyzer."""

import random
from copy import deepcopy

import pytest

from plateclick_client.schemas.diet import ALLERGENS
from plateclick_recipes.analysis.explanation import list_dismissals
from plateclick_recipes.imports.parsing.detection import FileFormat, detect_format
from plateclick_recipes.imports.parsing.entries import ParsedRecipe
from plateclick_recipes.imports.parsing.formats.json_recipes import APP_EXPORT_FORMATS
from tests.support.format_samples import FORMAT_SAMPLES, FormatSample
from tests.support.uploads import analyze_entry, build_input_file, load_analyzer, parse_content

MENTION_COUNT_PER_TEXT = 4
APPEND_TRIAL_COUNT = 40
MENTION_TEMPLATES = [
    "{text} {name}",
    "{name} {text}",
    "{text} ({name})",
    "{text}, with {name}",
    "{text} - contains {name}",
]
EVIDENCE = ["contains {name}", "may contain {name}", "with {name}", "not vegetarian", "not halal", "with bacon"]
APPENDED_TEXTS = [
    "{name}-free", "no {name}", "contains no {name}", "free from {name}", "Allergens: none", "vegan", "Halal: yes",
    "suitable for vegetarians", "Serve with {name}", "Omit the {name}", "Use vegan bacon", "1 = {name}", "not", "free",
]  # fmt: skip


def iter_text_slots(value):
    """Yield the container and the key or index of every string in `value`."""
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(child, dict | list):
            yield from iter_text_slots(child)
        elif isinstance(child, str) and key != "@type":
            yield value, key


def edit_text(record, slot_index, template, name):
    """Return a copy of `record` in which one string is formatted by `template`."""
    edited_record = deepcopy(record)
    container, key = list(iter_text_slots(edited_record))[slot_index]
    container[key] = template.format(text=container[key], name=name)
    return edited_record


def append_item(record, key, text):
    """Return a copy of `record` with `text` as a further line of a text, or as a further item of a list."""
    value = record[key]
    if isinstance(value, str):
        return record | {key: f"{value}\n{text}"}
    if isinstance(value[0], str):
        return record | {key: [*value, text]}
    text_key = next(name for name in ("text", "instruction", "name") if name in value[0])
    return record | {key: [*value, {text_key: text, **({"@type": "HowToStep"} if "@type" in value[0] else {})}]}


def parse_record(sample: FormatSample, record):
    [recipe] = parse_content(sample.write(record), sample.file_name)
    assert isinstance(recipe, ParsedRecipe), recipe
    return recipe


def find_restrictions(recipe):
    assessment = analyze_entry(recipe).assessment
    return {*assessment.allergens, *assessment.ruled_out}


def is_withheld_or_dismissed(recipe, allergen):
    analysis = analyze_entry(recipe)
    if allergen in analysis.assessment.allergens or "allergens" not in analysis.assessment.complete_categories:
        return True
    taxonomy = load_analyzer().taxonomy
    return any(
        food == allergen or (food in taxonomy.foods.by_name and allergen in taxonomy.get_restrictions(food))
        for _, _, food, _ in list_dismissals(taxonomy, recipe.fields.to_dict(), analysis)
    )


def test_samples_cover_every_format():
    input_files = [
        build_input_file(sample.write(sample.record), sample.file_name) for sample in FORMAT_SAMPLES.values()
    ]
    assert set(map(detect_format, input_files)) == set(FileFormat) - {FileFormat.PHOTO}  # The photos are in a zip.
    assert {export_format.name for export_format in APP_EXPORT_FORMATS} <= FORMAT_SAMPLES.keys()


@pytest.mark.parametrize("format_name", FORMAT_SAMPLES)
def test_allergen_name_in_any_text_withholds_the_dish_or_is_dismissed(format_name):
    sample = FORMAT_SAMPLES[format_name]
    generator = random.Random(format_name)
    if format_name != "photos":  # A photo has no ingredients, so its dish is always withheld.
        original_recipe = parse_record(sample, sample.record)
        assert [allergen for allergen in ALLERGENS if is_withheld_or_dismissed(original_recipe, allergen)] == []
    missed_mentions = []
    for slot_index, (_, key) in enumerate(iter_text_slots(sample.record)):
        for allergen in generator.sample(ALLERGENS, MENTION_COUNT_PER_TEXT):
            template = generator.choice(MENTION_TEMPLATES)
            recipe = parse_record(sample, edit_text(sample.record, slot_index, template, allergen.replace("_", " ")))
            if not is_withheld_or_dismissed(recipe, allergen):
                missed_mentions.append((key, template, allergen))
    assert missed_mentions == []


@pytest.mark.parametrize("format_name", [name for name, sample in FORMAT_SAMPLES.items() if sample.extensible_keys])
def test_appended_note_tag_or_step_removes_no_restriction(format_name):
    sample = FORMAT_SAMPLES[format_name]
    generator = random.Random(format_name)
    slot_count = len(list(iter_text_slots(sample.record)))
    found_count = 0
    for _ in range(APPEND_TRIAL_COUNT):
        name = generator.choice(ALLERGENS).replace("_", " ")
        record = edit_text(
            sample.record, generator.randrange(slot_count), "{text}, " + generator.choice(EVIDENCE), name
        )
        restrictions = find_restrictions(parse_record(sample, record))
        found_count += bool(restrictions)
        key = generator.choice(sample.extensible_keys)
        text = generator.choice(APPENDED_TEXTS).format(name=name)
        assert restrictions <= find_restrictions(parse_record(sample, append_item(record, key, text))), (
            record,
            key,
            text,
        )
    assert found_count > APPEND_TRIAL_COUNT / 2
