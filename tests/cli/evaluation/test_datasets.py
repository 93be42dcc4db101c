"""The readers of `ratings.csv` and `cooked.csv`."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick.evaluation.datasets import read_histories, read_ratings
from plateclick_common.errors import CommandError


@pytest.fixture(scope="module")
def write_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("datasets") / "table.csv"

    def write_content(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


def test_ratings_are_centered_and_the_last_duplicate_applies(write_csv):
    path = write_csv("\ufeffRating, Item ,person,note\r\n1,soup,a,\r\n\r\n5,pie,a,x\r\n2,pie,b,\r\n4,pie,b,\r\n")
    assert read_ratings(path) == [{"soup": -2, "pie": 2}, {"pie": 1}]
    assert read_ratings(path, neutral_rating=4) == [{"soup": -3, "pie": 1}, {"pie": 0}]
    with pytest.raises(CommandError, match="--neutral must be at least 1 and below 5"):
        read_ratings(path, neutral_rating=5)


def test_history_is_ordered_by_date_then_by_line(write_csv):
    content = "person,item,date\na,z,2025-03-02\na,y,2025-03-02\na,x,2025-03-02T01:00+02:00\nb,x,2020-01-01\n"
    assert read_histories(write_csv(content)) == [["x", "z", "y"], ["x"]]
    assert read_histories(write_csv("person,item\na,z\na,x\n")) == [["z", "x"]]
    with pytest.raises(CommandError, match="line 2: the date '3/2/25' is not a date"):
        read_histories(write_csv("person,item,date\na,z,3/2/25\n"))


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "has no column 'person'"),
        ("person;item;rating\n", "Its first line must be: person,item,rating"),
        ("person,item,rating\n", "has no rows"),
        ("person,item,rating\na,x,3\na,y,3\n", "every rating is 3"),
        ("person,item,rating\na,x,3\na,y,good\n", "line 3: the rating 'good' is not a number"),
        ("person,item,rating\na,x,nan\n", "line 2: the rating 'nan' is not a number"),
        ("person,item,rating\na,x,3,5\n", "line 2: expected 3 cells"),
        ("person,item,rating\n ,x,3\n", "line 2: the person is empty"),
        ('person,item,rating\na,"x,3\n', "unexpected end of data"),
        ("person,item,rating\na,crème,3\n".encode("latin-1"), "is not UTF-8"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(write_csv, content, expected_message):
    with pytest.raises(CommandError, match=expected_message):
        read_ratings(write_csv(content))


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1).map(lambda name: f"<{name}>"), min_size=1))
def test_arbitrary_recipe_ids_round_trip(write_csv, recipe_ids):
    with (path := write_csv("")).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("person", "item"), *(("a", recipe_id) for recipe_id in recipe_ids)])
    assert read_histories(path) == [recipe_ids]


@given(st.text('ab1-.,"\n\r\0 e', max_size=40))
def test_arbitrary_text_is_parsed_or_raises_command_error(write_csv, rows):
    for read_file, header in ((read_ratings, "person,item,rating\n"), (read_histories, "person,item,date\n")):
        try:
            assert read_file(write_csv(header + rows))
        except CommandError as error:
            assert "table.csv" in str(error)
