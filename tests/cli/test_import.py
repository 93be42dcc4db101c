"""`plateclick import`."""

import json
import socket

import pytest

from plateclick_client import connection
from plateclick_common.errors import ConfigurationError
from tests.support.samples import build_recipes, create_photo, write_jsonl
from tests.support.server import run_embedded_server
from tests.support.uploads import build_zip


@pytest.fixture
def run_import(plateclick, api):
    return lambda *arguments: plateclick("import", *arguments, url=api.url, api_key=api.secret)


def test_import_waits_for_embeddings_and_upserts_by_id(run_import, api, tmp_path):
    (tmp_path / "a.png").write_bytes(create_photo("red", image_format="WEBP"))
    rows = [{"id": f"r{index}", "title": f"Dish {index}"} for index in range(520)]
    catalog_path = write_jsonl(tmp_path / "recipes.jsonl", [{"id": "a", "title": "A", "image": "a.png"}, *rows])

    result = run_import(catalog_path)
    assert result.status == 0
    assert "521 created" in result.out
    assert "100/100" in result.err
    status = api.request_json("GET", "/v1/catalog")
    assert (status["recipes"], status["with_photos"], status["waiting"]) == (521, 1, 0)
    assert "0 created, 0 updated, 521 unchanged" in run_import(catalog_path).out
    (tmp_path / "a.png").write_bytes(create_photo("blue"))
    assert "0 created, 1 updated, 520 unchanged" in run_import(catalog_path).out


def test_invalid_rows_and_photos_are_reported_by_line_and_other_rows_are_imported(run_import, api, tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"<html>")
    rows = [
        {"id": "good", "title": "Good", "shelf": 4},
        "{oops",
        {"id": "[bold]\u202e"},
        {"id": "broken", "title": "Broken", "image": "broken.jpg"},
        {"id": "missing", "title": "Missing", "image": "missing\x1b[2J.jpg"},
    ]
    result = run_import(write_jsonl(tmp_path / "recipes.jsonl", rows), "--report", tmp_path / "report.jsonl")

    assert result.status == 1
    assert "line 2: rejected: not valid JSON" in result.err
    assert "line 3 ([bold]\\u202e): rejected: title: Field required" in result.err
    assert "line 4 (broken): imported, but not its photo: broken.jpg: The photo is not a JPEG" in result.err
    assert "line 5 (missing): imported, but not its photo: missing\\x1b[2J.jpg" in result.err
    assert "3 created, 0 updated, 0 unchanged, 2 rejected, 2 whose photo failed" in result.out
    assert "columns kept as notes: shelf" in result.out
    assert [recipe["id"] for recipe in api.list_all_items("/v1/recipes")] == ["broken", "good", "missing"]
    report = [json.loads(line) for line in (tmp_path / "report.jsonl").read_text().splitlines()]
    assert [row["outcome"] for row in report] == ["created", "rejected", "rejected", "created", "created"]


@pytest.mark.parametrize("line_ending", [b"\r\n", b"\r"])
def test_crlf_and_cr_line_endings_are_parsed(run_import, tmp_path, line_ending):
    catalog_path = write_jsonl(tmp_path / "recipes.jsonl", [*build_recipes(2), "", "{oops"])
    catalog_path.write_bytes(catalog_path.read_bytes().replace(b"\n", line_ending))
    result = run_import(catalog_path)
    assert "2 created" in result.out
    assert "line 4" in result.err


def test_report_never_overwrites_the_catalog(run_import, tmp_path):
    catalog_path = write_jsonl(tmp_path / "recipes.jsonl", build_recipes(2))
    assert run_import(catalog_path, "--report", catalog_path).status != 0
    assert len(catalog_path.read_text().splitlines()) == 2


@pytest.mark.parametrize(
    ("rows", "expected_message"),
    [
        ([], "It is empty"),
        (["Speise,Preis", "Suppe,4"], "Name one with --map"),
    ],
)
def test_file_with_no_recipes_is_an_error(run_import, tmp_path, rows, expected_message):
    result = run_import(write_jsonl(tmp_path / "recipes.csv", rows))
    assert result.status == 1
    assert expected_message in result.err


def test_missing_file_stops_the_import_before_anything_is_sent(run_import, api, tmp_path):
    result = run_import(write_jsonl(tmp_path / "a.jsonl", build_recipes(2)), tmp_path / "b.jsonl")
    assert result.status == 1
    assert "b.jsonl is not a file" in result.err
    assert api.list_all_items("/v1/recipes") == []


def test_url_import_fetches_photos_and_uses_the_key_in_the_data_directory(plateclick, site, tmp_path):
    rows = [{"id": name, "title": name, "image": f"{name}.jpg"} for name in ("present", "missing")]
    site.pages["/menu/present.jpg"] = create_photo()
    site.pages["/menu/recipes.jsonl"] = write_jsonl(tmp_path / "served.jsonl", rows).read_bytes()
    with run_embedded_server(tmp_path, fetch_images=True, fetch_allowed_hosts=["127.0.0.1"]) as server:
        result = plateclick("import", f"{site.url}/menu/recipes.jsonl", "--data-dir", tmp_path / "data", url=server.url)
        assert server.api.request_json("GET", "/v1/recipes/present")["has_photo"]
    assert result.status == 1
    assert "line 2 (missing)" in result.err
    assert "404" in result.err


def test_local_key_is_never_sent_to_another_host(plateclick, server):
    result = plateclick("import", "x.jsonl", url="https://other.invalid", data_dir=server.settings.data_dir)
    assert result.status == 1
    assert "Set PLATECLICK_API_KEY" in result.err


def test_encoder_failure_ends_the_wait_for_embeddings(plateclick, tmp_path):
    def fail_to_load_encoder(_):
        raise ConfigurationError("The encoder failed to load.")

    with run_embedded_server(tmp_path, load_encoder=fail_to_load_encoder) as server:
        catalog_path = write_jsonl(tmp_path / "recipes.jsonl", build_recipes(3))
        result = plateclick("import", catalog_path, url=server.url, api_key=server.api.secret)
    assert result.status == 1
    assert "3 created" in result.out
    assert "The encoder failed to load." in result.err


def test_invalid_key_and_unreachable_server_are_reported(plateclick, server, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "INITIAL_CONNECT_TIMEOUT_SECONDS", 0)
    catalog_path = write_jsonl(tmp_path / "recipes.jsonl", build_recipes(1))
    assert "key is invalid" in plateclick("import", catalog_path, url=server.url, api_key="invalid").err
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{non_listening_socket.getsockname()[1]}"
        assert "plateclick serve" in plateclick("import", catalog_path, url=url).err


def test_photo_directory_is_previewed_by_dry_run_and_then_imported(run_import, api, tmp_path):
    (tmp_path / "menu").mkdir()
    (tmp_path / "menu/Green curry.jpg").write_bytes(create_photo("green"))
    assert "would be created: Green curry" in run_import(tmp_path / "menu", "--dry-run").out
    assert not api.list_all_items("/v1/recipes")
    assert run_import(tmp_path / "menu", "--menu", "lunch", "--prune").status == 0
    [recipe] = api.list_all_items("/v1/recipes")
    assert (recipe["title"], recipe["has_photo"], recipe["menus"]) == ("Green curry", True, ["lunch"])


def test_archive_cannot_refer_to_a_photo_outside_itself(run_import, api, tmp_path):
    (tmp_path / "private.jpg").write_bytes(create_photo())
    (tmp_path / "a.zip").write_bytes(build_zip({"a.csv": "id,title,photo\na,A,private.jpg"}))
    result = run_import(tmp_path / "a.zip")
    assert result.status == 1
    assert "not in the upload" in result.err
    assert api.list_all_items("/v1/recipes")[0]["has_photo"] is False


def test_flagged_photos_and_unknown_lines_are_warnings(run_import, tmp_path):
    (tmp_path / "logo.jpg").write_bytes(create_photo())
    rows = [{**recipe, "image": "logo.jpg", "ingredients": ["1 zorblax"]} for recipe in build_recipes(12)]
    result = run_import(write_jsonl(tmp_path / "a.jsonl", rows))
    assert result.status == 0
    assert "(beef-pie): its photo seems" in result.out
    assert "12 recipes have" in result.out


def test_allergen_codes_option_is_requested_and_applied(run_import, api, tmp_path):
    (menu_path := tmp_path / "menu.csv").write_text('id,Dish,Ingredients,Allergens\n1,Bowl,rice,"A,G"')
    assert run_import(menu_path).out.count("--allergen-codes") == 1
    assert "--allergen-codes" not in run_import(menu_path, "--allergen-codes", "at").out
    assert "milk" in api.request_json("GET", "/v1/recipes/1")["allergens"]
