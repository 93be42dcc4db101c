"""Measures single-core parsing speed and the share of recognized lines, on a CSV file with a `line` column."""

import argparse
import csv
import statistics
import time
from collections import Counter
from collections.abc import Callable
from itertools import batched
from pathlib import Path

from plateclick_recipes.analysis.ingredient_analysis import analyze_ingredients
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.line_parser import ParsedLine, parse_line

RUN_COUNT = 5
LINES_PER_RECIPE = 10


def measure_cpu_seconds[Result](function: Callable[..., Result], *args: object) -> tuple[float, Result]:
    start_time = time.process_time()
    result = function(*args)
    return time.process_time() - start_time, result


def parse_lines(taxonomy: Taxonomy, lines: list[str]) -> list[ParsedLine]:
    return [parse_line(taxonomy, line) for line in lines]


def analyze_lines(taxonomy: Taxonomy, lines: list[str]) -> None:
    for recipe_lines in batched(lines, LINES_PER_RECIPE, strict=False):
        analyze_ingredients(taxonomy, "House dish", recipe_lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--taxonomy", type=Path, help="an operator's taxonomy file")
    args = parser.parse_args()
    with args.file.open(encoding="utf-8", newline="") as csv_file:
        lines = [row["line"] for row in csv.DictReader(csv_file)]

    timings = []
    for _ in range(RUN_COUNT):
        load_seconds, taxonomy = measure_cpu_seconds(Taxonomy.load, args.taxonomy)
        parse_seconds, parsed_lines = measure_cpu_seconds(parse_lines, taxonomy, lines)
        # The line cache is keyed by taxonomy, so a new instance starts with no cached lines.
        analysis_seconds, _ = measure_cpu_seconds(analyze_lines, Taxonomy.load(args.taxonomy), lines)
        timings.append((load_seconds, parse_seconds, analysis_seconds))
    load_seconds, parse_seconds, analysis_seconds = map(statistics.median, zip(*timings, strict=True))

    recognized_count = sum(parsed_line.is_recognized for parsed_line in parsed_lines)
    unknown_word_counts = Counter(word for parsed_line in parsed_lines for word in parsed_line.unknown_words)
    print(f"{len(taxonomy.foods.by_name):,} foods, loaded in {load_seconds:.2f} s")
    print(f"{recognized_count / len(lines):.2%} of {len(lines):,} lines recognized")
    print(f"lines per second: {len(lines) / parse_seconds:,.0f} parsed, {len(lines) / analysis_seconds:,.0f} analyzed")
    print("most frequent unknown words:", ", ".join(word for word, _ in unknown_word_counts.most_common(10)))


if __name__ == "__main__":
    main()
