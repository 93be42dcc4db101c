"""Tests for event histories: timestamps, event types and ratings."""

from datetime import date, datetime
from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_recipes.imports.parsing.entries import RejectedEntry
from plateclick_recipes.imports.parsing.errors import FileParseError
from plateclick_recipes.imports.parsing.values.dates import parse_datetime
from tests.support.uploads import build_csv, build_workbook, parse_content


def parse_history(*dates, **options):
    return parse_content(
        build_csv([["User", "Recipe", "Date"], *(["u", "r", text] for text in dates)]), "cooked.csv", **options
    )


def parse_timestamps(*dates, **options):
    return [entry.events[0]["at"] for entry in parse_history(*dates, **options)]


@given(
    st.dates(date(2002, 1, 1), date(2040, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y"]),
)
def test_common_date_formats_are_parsed(day, date_format):
    unambiguous_date = date(2024, 3, 25)
    assert [
        timestamp.date()
        for timestamp in parse_timestamps(day.strftime(date_format), unambiguous_date.strftime(date_format))
    ] == [day, unambiguous_date]


@pytest.mark.parametrize("text", ["1711391400", "1711391400000", "2024-03-25T19:30+01:00", "25 Mar 2024 7:30 PM GMT+1"])
def test_utc_offsets_and_unix_timestamps_are_parsed(text):
    assert parse_timestamps(text) == [datetime.fromisoformat("2024-03-25T18:30Z")]


def test_ambiguous_date_order_requires_the_dates_option():
    with pytest.raises(FileParseError, match=r"'01/02/2024' on line 2.*`dates`"):
        parse_history("01/02/2024")
    with pytest.raises(FileParseError, match="both orders"):
        parse_history("13/02/2024", "02/13/2024")
    assert [parse_timestamps("01/02/2024", dates=order)[0].month for order in ("day-first", "month-first")] == [2, 1]


@pytest.mark.parametrize("text", ["March 2024", "5", "soon", "", "31/31/2024", "2024-03-25 10:00 XYZ"])
def test_incomplete_or_invalid_date_is_rejected(text):
    assert [type(entry) for entry in parse_history(text)] == [RejectedEntry]


def test_type_aliases_and_ratings_map_to_event_types():
    rows = [["made", 5], ["", 1], ["rated", 3], ["", 0], ["View", ""]]
    entries = parse_content(build_csv([["person", "item", "action", "stars"], *(["u", "r", *row] for row in rows)]))
    event_types = [[event["type"] for event in entry.events] for entry in entries]
    assert event_types == [["cooked", "liked"], ["disliked"], ["viewed"], ["viewed"], ["viewed"]]


@pytest.mark.parametrize(("ratings", "best_rating"), [((4, 10), 10), ((0, 1), 1), ((-1, 1), 1)])
def test_nonstandard_rating_scale_requires_the_best_rating_option(ratings, best_rating):
    content = build_csv([["user", "recipe", "rating"], *(["u", "r", rating] for rating in ratings)])
    with pytest.raises(FileParseError, match="`best_rating`"):
        parse_content(content)
    assert [entry.events[0]["type"] for entry in parse_content(content, best_rating=best_rating)] == [
        "disliked",
        "liked",
    ]


def test_history_without_a_type_column_requires_the_event_type_option():
    with pytest.raises(FileParseError, match="`event_type`"):
        parse_content("user,recipe\nu,r\n")


def test_json_events_are_parsed_and_an_author_column_does_not_imply_a_history():
    [entry] = parse_content({"events": [{"user_id": "u", "recipe_id": 7, "type": "cooked"}]})
    assert entry.events == [{"id": ANY, "user_id": "u", "recipe_id": "7", "type": "cooked", "at": None}]
    [recipe] = parse_content("RecipeId,Name,AuthorId,RecipeIngredientParts\n1,Soup,7,leek")
    assert (recipe.fields.ingredients, recipe.fields.ingredients_complete) == (["leek"], False)


def test_star_symbols_and_fractions_are_parsed_as_ratings():
    entries = parse_content(
        build_csv([["user", "recipe", "rating"], *(["u", "r", rating] for rating in ("★★★★☆", "⭐", "4/5"))])
    )
    assert [entry.events[0]["type"] for entry in entries] == ["liked", "disliked", "liked"]


def test_point_of_sale_export_is_detected_as_history():
    [entry] = parse_content(
        "Order Date,Customer Email,Item Name,Qty\n2024-03-25,ann@example.com,Pho,2\n", "ordered.csv"
    )
    assert (entry.events[0]["user_id"], entry.events[0]["recipe_id"]) == ("ann@example.com", "Pho")


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        *(("date", text, "2024-03-25T00:00:00") for text in ("25. März 2024", "25 de marzo de 2024", "2024年3月25日")),
        *(("date", text, "2024-03-25T19:30:00") for text in ("25.03.2024 19:30 Uhr", "202403251930")),
        ("date", "05 03 2024", "2024-03-05T00:00:00"),
        ("date", "Mon Mar 25 2024 19:30:00 GMT+0100 (Central European Standard Time)", "2024-03-25T19:30:00+01:00"),
        ("date,time", "2024-03-25,2024-03-25 19:30", "2024-03-25T19:30:00"),
        ("Timestamp (UTC)", "2024-03-25 19:30", "2024-03-25T19:30:00+00:00"),
    ],
)
def test_localized_and_split_timestamps_are_parsed(columns, cells, expected):
    [entry] = parse_content(f"user,dish,{columns}\nu,pie,{cells}", "cooked.csv", dates="day-first")
    assert entry.events[0]["at"].isoformat() == expected


@pytest.mark.parametrize("row", ["u,pie,050324", "u,pie,2024-03-25 19:30 -2500", "1.23457E+12,pie,2024-03-25"])
def test_ambiguous_date_invalid_offset_or_rounded_id_rejects_the_row(row):
    assert isinstance(parse_content(f"user,dish,date\n{row}", "cooked.csv")[0], RejectedEntry)


def test_refunded_and_canceled_orders_create_no_events():
    entries = parse_content("Customer,Item,Qty,Status\nu,pho,-1,\nu,pie,1,Cancelled\nu,stew,2,Paid", "Orders.csv")
    assert [(event["recipe_id"], event["type"]) for entry in entries for event in entry.events] == [("stew", "ordered")]


def test_rating_scale_is_read_from_the_header_and_never_guessed():
    entries = parse_content("user,dish,Rating (1-10)\nu,pho,4\nu,pie,8/10")
    assert [entry.events[0]["type"] for entry in entries] == ["disliked", "liked"]
    with pytest.raises(FileParseError, match="best_rating"):
        parse_content("user,dish,score\nu,pho,0.9\nu,pie,1")


def test_event_type_is_inferred_from_sheet_name_then_file_name_unless_negated():
    rows = [["user", "dish"], ["u", "pie"]]
    entries = parse_content(build_workbook(Log=rows, Disliked=rows), "cooked.xlsx")
    assert [entry.events[0]["type"] for entry in entries] == ["cooked", "disliked"]
    with pytest.raises(FileParseError, match="event_type"):
        parse_content("user,dish\nu,pie", "not_liked.csv")


@pytest.mark.parametrize("text", ["2024-03-31 10.05.00", "2024-03-31T10.05.00", "31 Mar 2024 10.05.00 am"])
def test_dotted_time_does_not_affect_the_date_order(text):
    for other_date in ("31/03/2024", "03/31/2024", "2024-03-31"):
        timestamps = parse_timestamps(text, text.replace(".05.", ".30."), other_date)
        assert [timestamp.isoformat() for timestamp in timestamps[:2]] == ["2024-03-31T10:05:00", "2024-03-31T10:30:00"]


@pytest.mark.parametrize(
    ("status", "event_count"),
    [
        *((status, 1) for status in ("not refunded", "Non-refundable", "refundable", "NOT_CANCELLED", "no refund")),
        *((status, 0) for status in ("refunded", "partially_refunded", "not paid - cancelled", "Voided")),
    ],
)
def test_negated_status_does_not_cancel_an_order(status, event_count):
    [entry] = parse_content(f"Customer,Item,Status\nu,pie,{status}", "Orders.csv")
    assert len(entry.events) == event_count


def test_date_error_names_the_order_only_if_it_is_known():
    for date_order, message in ((None, "is not a date"), ("month-first", "is not a month-first date")):
        with pytest.raises(ValueError, match=message):
            parse_datetime("31/03/2024", date_order)
