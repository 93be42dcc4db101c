"""File imports through the API: row outcomes, idempotency, pruning and merging of allergens."""

import pytest

from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_recipes.imports.pipeline.batch import MAX_BATCH_ENTRIES
from tests.support.samples import create_photo
from tests.support.server import wait_until
from tests.support.uploads import (
    MATRIX_HEADERS,
    build_csv,
    build_matrix_cells,
    build_workbook,
    build_zip,
    run_import,
    wait_for_import,
)


def get_recipes_by_id(api):
    return {recipe["id"]: recipe for recipe in api.list_all_items("/v1/recipes")}


def list_upload_parts(server):
    return list(server.settings.data_dir.glob("photos/*/upload_*"))


def test_import_reports_each_row_and_is_idempotent(api, server):
    content = "id,name,shelf\n1,Soup,4\n2,,5\n1,Again,6\n3,Nul\0,7\n4,Pie,8\n"
    job = run_import(api, content, name="menu.csv")
    assert (job["status"], job["format"], job["unused_columns"]) == ("succeeded", "csv", {"shelf": 5})
    assert [row["outcome"] for row in job["rows"]] == ["created", "rejected", "rejected", "rejected", "created"]
    problem_rows = api.list_all_items(f"/v1/imports/{job['id']}/rows", only="problems", limit=1)
    assert [(row["line"], row["problem"][:5]) for row in problem_rows] == [(3, "title"), (4, "id: i"), (5, "title")]
    assert run_import(api, content)["counts"] == {"unchanged": 2, "rejected": 3}
    assert [listed_job["name"] for listed_job in api.list_all_items("/v1/imports", limit=1)] == ["upload", "menu.csv"]
    wait_until(lambda: not list_upload_parts(server))


def test_dry_run_reports_counts_without_writing(seeded_api):
    files = {
        "a.csv": "id,title,image\nbeef-pie,Pie,\nnew,New,a.jpg\n",
        "a.jpg": create_photo(),
        "cooked.csv": "user,item\nu,beef-pie",
    }
    recipes_before = get_recipes_by_id(seeded_api)
    assert run_import(seeded_api, build_zip(files), dry_run=True)["counts"] == {"created": 2, "updated": 1}
    assert (get_recipes_by_id(seeded_api), seeded_api.list_all_items("/v1/users")) == (recipes_before, [])


def test_prune_syncs_one_menu_and_keeps_rejected_rows_and_other_menus(api):
    run_import(api, "id,title\na,A\nb,B\nc,C\n,Old\n", menu="lunch")
    run_import(api, "id,title\nb,B\n", menu="dinner")
    job = run_import(api, "id,title\na,A\nc,\n", menu="Lunch", prune=True)
    assert job["counts"] == {"unchanged": 1, "rejected": 1, "pruned": 2}
    assert {recipe_id: recipe["menus"] for recipe_id, recipe in get_recipes_by_id(api).items()} == {
        "a": ["lunch"],
        "b": ["dinner"],
        "c": ["lunch"],
    }
    for invalid_content in ("id,title\n", 'id,title\na,A\n"c,C\n'):
        assert "pruned" not in run_import(api, invalid_content, menu="lunch", prune=True)["counts"]


def test_allergen_matrix_and_photos_update_recipes_matched_by_title_or_id(seeded_api):
    matrix = build_csv(
        [
            ["Dish", *MATRIX_HEADERS],
            ["BEEF PIE", *build_matrix_cells("Milk")],
            ["Soup of the day", *build_matrix_cells("Celery")],
        ]
    )
    assert run_import(seeded_api, matrix)["counts"] == {"created": 1, "updated": 1}
    photos = build_zip(
        {
            "Beef pie.jpg": create_photo(),
            "tofu-pie.png": create_photo("blue"),
            "new_dish.jpg": create_photo("green"),
            "b.jpg": "x",
        }
    )
    assert run_import(seeded_api, photos)["counts"] == {"created": 1, "updated": 2, "rejected": 1}
    assert run_import(seeded_api, photos)["counts"] == {"unchanged": 3, "rejected": 1}
    assert run_import(seeded_api, matrix)["counts"] == {"unchanged": 2}
    pie = seeded_api.request_json("GET", "/v1/recipes/beef-pie")
    assert (pie["title"], pie["ingredients"], pie["has_photo"]) == ("Beef pie", ["200 g beef", "1 onion"], True)
    assert (pie["review"]["allergens"], "milk" in pie["allergens"]) == (["milk"], True)


def test_truncated_list_and_allergen_in_heading_exclude_recipe_for_allergic_user(api):
    cells = {"whole": "For the base:\nrice\nleek", "cut": "rice; leek; ...", "headed": "rice\nPeanuts:\n1 leek"}
    run_import(
        api,
        build_csv([["id", "title", "ingredients"], *([recipe_id, "Dish", cell] for recipe_id, cell in cells.items())]),
    )
    api.wait_for_embeddings()
    api.request_json("PUT", "/v1/users/u", {"allergens": ["peanut"]})
    assert (api.get_recommended_ids(), get_recipes_by_id(api)["whole"]["ingredients"]) == (["whole"], ["rice", "leek"])


def test_event_import_matches_recipes_by_id_or_title_and_is_idempotent(seeded_api):
    content = "Who;What;Event;When\nann;beef-pie;cooked;25.03.2024\nann;Tofu pie;view;1.4.2024\nann;gone;view;1.4.24"
    job = run_import(seeded_api, content)
    assert (job["format"], job["counts"], job["rows"][0]["line"]) == ("history", {"created": 2, "rejected": 1}, 4)
    assert run_import(seeded_api, content)["counts"] == {"unchanged": 2, "rejected": 1}
    events = seeded_api.list_all_items("/v1/users/ann/events")
    assert [(event["recipe_id"], event["at"][:10]) for event in events] == [
        ("tofu-pie", "2024-04-01"),
        ("beef-pie", "2024-03-25"),
    ]


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        ("", "empty"),
        ("id,title\n", "no recipes"),
        ("<html></html>", "no schema.org"),
        ('{"id": "\\ud800"}', "rejected"),
    ],
)
def test_import_without_valid_recipes_fails_with_cause(api, content, expected_error):
    job = run_import(api, content)
    assert (job["status"], expected_error in job["error"]) == ("failed", True)


def test_mealie_backup_is_rejected_and_not_stored(api, server):
    assert "password hashes" in run_import(api, {"alembic_version": [], "users": [{"password": "hash-4711"}]})["error"]
    wait_until(lambda: not list_upload_parts(server))
    assert b"hash-4711" not in server.dump_database()


@pytest.mark.parametrize(
    "options", [{"prune": True}, {"map": "nonsense"}, {"encoding": "rot13"}, {"mneu": "a"}, {"allergen_codes": "1,7"}]
)
def test_invalid_import_option_returns_422(api, options):
    response = api.post("/v1/imports", content=b"title\na", params=options)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, *options)


def test_allergen_and_event_sheets_are_imported_after_recipe_sheet(api):
    sheets = {
        "Log": [["user", "dish", "event"], ["ann", "Satay", "cooked"]],
        "Allergens": [["Dish", *MATRIX_HEADERS], ["Satay", *build_matrix_cells("Peanuts")]],
        "Menu": [["id", "Dish", "Ingredients"], ["s", "Satay", "chicken; sauce"]],
    }
    assert run_import(api, build_workbook(**sheets))["counts"] == {"created": 2, "updated": 1}
    assert run_import(api, build_workbook(**sheets))["counts"] == {"unchanged": 3}
    assert [(recipe_id, recipe["review"]["allergens"]) for recipe_id, recipe in get_recipes_by_id(api).items()] == [
        ("s", ["peanut"])
    ]


def test_large_upload_retried_with_idempotency_key_creates_one_import(api, server):
    content = b"id,title\na,First\n" + (b" " * 1000 + b"\n") * 9000 + b"z,Last"
    first_job, second_job = (
        api.post("/v1/imports", content=content, headers={"idempotency-key": "k"}).json() for _ in "12"
    )
    assert (first_job["id"], wait_for_import(api, first_job)["counts"]["created"]) == (second_job["id"], 2)
    wait_until(lambda: not list_upload_parts(server))


def test_duplicate_row_adds_its_allergens_and_menus(api):
    components = [("Bun", "Cereals containing gluten", "Lunch", "yes"), ("Patty", "Mustard", "Lunch", "")]
    rows = [
        ["Burger", component, menu, *build_matrix_cells(allergen), vegan]
        for component, allergen, menu, vegan in components
    ]
    files = {
        "a.csv": build_csv([["Dish", "Component", "Menu", *MATRIX_HEADERS, "Vegan"], *rows]),
        "b.csv": "Dish,Ingredients,Allergens,Menu\nWedges,potatoes,,Lunch\nWedges,potatoes,fish,Dinner\n",
    }
    job = run_import(api, build_zip(files))
    assert job["counts"] == {"created": 2, "rejected": 2, "warnings": 1}
    assert "overruled on mustard" in "".join(row["warning"] or "" for row in job["rows"])
    assert run_import(api, build_zip(files))["counts"] == {"unchanged": 2, "rejected": 2, "warnings": 1}
    burger, wedges = sorted(get_recipes_by_id(api).values(), key=lambda recipe: recipe["title"])
    assert ({"gluten", "mustard"} <= burger["allergens"].keys(), burger["diets"]) == (True, [])
    assert (list(wedges["allergens"]), wedges["menus"]) == (["fish"], ["Lunch", "Dinner"])


def test_new_recipe_inherits_allergens_declared_for_same_title(api):
    run_import(api, build_csv([["Dish", *MATRIX_HEADERS], ["Rosti", *build_matrix_cells("Fish")]]))
    for salt in ("salt", "sea salt"):
        content = f"Dish,Ingredients\nRosti,potatoes; {salt}\n"
        assert run_import(api, content)["counts"] == {"created": 1, "warnings": 1}
        assert run_import(api, content)["counts"] == {"unchanged": 1}
    assert [list(recipe["allergens"]) for recipe in get_recipes_by_id(api).values()] == [["fish"]] * 3


def test_marks_and_notes_add_allergens_and_only_their_own_column_removes_them(api):
    def import_and_get_allergens(content):
        run_import(api, content)
        return set(get_recipes_by_id(api)["1"]["allergens"])

    assert import_and_get_allergens("id,Dish,Ingredients,Allergens\n1,Bowl,rice,celery") == {"celery"}
    assert import_and_get_allergens("id,Dish,Milk,Egg,Fish\n1,Bowl,x,,") == {"celery", "milk"}
    assert import_and_get_allergens("id,Dish,Ingredients,Notes\n1,Bowl,rice,contains soy") == {"celery", "milk", "soy"}
    assert import_and_get_allergens("id,Dish,Ingredients,Allergens\n1,Bowl,rice,kiwi") == {"celery", "milk", "soy"}
    assert import_and_get_allergens("id,Dish,Ingredients,Allergens\n1,Bowl,rice,none") == {"soy"}
    assert import_and_get_allergens("id,Dish,Ingredients,Notes\n1,Bowl,rice,") == set()


def test_import_without_ingredient_column_keeps_ingredients_unless_title_changes(api):
    run_import(api, "SKU,Item,Ingredients\n1,Pad thai,200 g noodles; 50 g peanuts\n2,Rice,rice\n")
    run_import(api, "SKU,Item,Price,Category\n1,Pad Thai,9,Mains\n2,Satay,7,Mains\n")
    recipe_fields = [
        (recipe["ingredients"], recipe["allergens_complete"], recipe["course"])
        for recipe in get_recipes_by_id(api).values()
    ]
    assert recipe_fields == [(["200 g noodles", "50 g peanuts"], True, "Mains"), ([], False, "Mains")]


def test_event_import_is_idempotent_across_row_order_and_timezone(seeded_api):
    rows = ["u,beef-pie", "u,beef-pie", "v,beef-pie"]
    for ordered_rows, outcome in ((rows, "created"), (rows[::-1], "unchanged")):
        assert run_import(seeded_api, "\n".join(["user,dish", *ordered_rows]), name="cooked.csv")["counts"] == {
            outcome: 3
        }
    dated_content = "user,dish,date\nu,beef-pie,2024-03-25 19:30"
    assert run_import(seeded_api, dated_content, name="cooked.csv")["counts"] == {"created": 1}
    seeded_api.request_json("PUT", "/v1/users/u", {"timezone": "America/New_York"})
    assert run_import(seeded_api, dated_content, name="cooked.csv")["counts"] == {"unchanged": 1}


def test_skipped_table_disables_pruning(api):
    files = {"mains.csv": "title,ingredients\nStew,beans", "desserts.csv": "title,ingredients\nFlan,egg"}
    run_import(api, build_zip(files), menu="dinner")
    job = run_import(api, build_zip(files | {"desserts.csv": "Dessert,Made of\nFlan,egg"}), menu="dinner", prune=True)
    assert (job["counts"], len(get_recipes_by_id(api))) == ({"unchanged": 1, "skipped": 1}, 2)
    assert "desserts.csv was skipped" in job["notes"][0]


def test_markdown_front_matter_ingredient_adds_its_allergen(api):
    template = "---\nid: {0}\ntitle: Bake\ningredients: [{0}]\n---\n## Ingredients\n- 1 eggplant\n"
    run_import(api, build_zip({f"{food}.md": template.format(food) for food in ("egg", "salt")}))
    assert [(recipe["ingredients"], list(recipe["allergens"])) for recipe in get_recipes_by_id(api).values()] == [
        (["1 eggplant"], ["egg"]),
        (["1 eggplant"], []),
    ]


def test_partial_updates_and_duplicate_rows_add_notes_that_the_recipe_file_does_not_erase(api):
    def import_and_get_notes(content):
        run_import(api, content)
        assert "updated" not in run_import(api, content)["counts"]
        return get_recipes_by_id(api)["1"]["notes"]

    menu = "id,Dish,Ingredients,Description,Notes\n1,Bowl,rice,Hot,{}\n"
    assert import_and_get_notes(menu.format("mild")) == ["Notes: mild"]
    assert import_and_get_notes("id,Dish,Price,Notes\n1,Bowl,£8.50,new") == ["Notes: mild", "+ Notes: new"]
    assert import_and_get_notes(menu.format("")) == ["+ Notes: new"]
    assert import_and_get_notes("id,Dish,Description,Milk\n1,Bowl,Cold,no") == ["+ Notes: new", "+ Description: Cold"]
    duplicate_row = "1,Bowl,rice; leek,Hot,big"
    assert import_and_get_notes(menu.format("") + duplicate_row)[2:] == ["+ Notes: big", "+ Ingredients: leek"]
    recipe = get_recipes_by_id(api)["1"]
    assert (recipe["description"], recipe["price"], recipe["ingredients"]) == ("Hot", 8.5, ["rice"])


def test_import_keeps_the_notes_of_columns_that_its_file_lacks(api):
    run_import(api, "id,Dish,Ingredients,Fryer\n1,Bowl,rice,shared")
    run_import(api, "id,Dish,Ingredients,Shelf\n1,Bowl,rice,top")
    assert get_recipes_by_id(api)["1"]["notes"] == ["Shelf: top", "Fryer: shared"]


def test_repaired_ingredient_list_is_complete_again(api):
    for cell, is_complete in (("rice; ...", False), ("rice; leek", True)):
        run_import(api, f"id,Dish,Ingredients\n1,Bowl,{cell}")
        assert get_recipes_by_id(api)["1"]["allergens_complete"] is is_complete


def test_note_limit_after_a_partial_update_makes_the_recipe_incomplete(api):
    notes = [f"remark {index}" for index in range(MAX_NOTE_COUNT)]
    api.request_json("PUT", "/v1/recipes/1", {"title": "Bowl", "ingredients": ["1 cup rice"], "notes": notes})
    [row] = run_import(api, "id,Dish,Fryer\n1,Bowl,shared")["rows"]
    assert ("limit" in row["warning"], get_recipes_by_id(api)["1"]["allergens_complete"]) == (True, False)


def test_title_only_recipe_keeps_the_id_that_hashed_its_warning(api):
    [row] = run_import(api, "Dish,Allergens\nChips,soy")["rows"]  # Earlier releases gave the next file this id.
    for _ in range(2):
        assert [row["id"] for row in run_import(api, "Dish,Notes\nChips,contains soy")["rows"]] == [row["id"]]


def test_new_recipe_inherits_the_notes_of_a_matrix_row_with_its_title(api):
    run_import(api, "Dish,Milk,Egg,Fryer\nRosti,no,no,shared")
    run_import(api, "id,Dish,Ingredients\n1,Rosti,potatoes")
    assert get_recipes_by_id(api)["1"]["notes"] == ["+ Fryer: shared"]


def test_linked_recipe_in_the_same_archive_adds_its_allergens(api):
    files = {
        "bowl.md": "# Bowl\n## Ingredients\n- 200 g rice\n- 1 tbsp [oil](house-oil.md)\n",
        "house-oil.md": "# House oil\n## Ingredients\n- 100 ml sunflower oil\n- 20 g walnuts\n",
    }
    assert run_import(api, build_zip(files))["counts"] == {"created": 2}
    api.wait_for_embeddings()
    assert run_import(api, build_zip(files))["counts"] == {"unchanged": 2}
    [bowl] = [recipe for recipe in get_recipes_by_id(api).values() if recipe["title"] == "Bowl"]
    assert ("tree_nut" in bowl["allergens"], bowl["allergens_complete"]) == (True, True)


def test_edited_markdown_recipe_replaces_its_ingredients(api):
    for food in ("rice", "peanuts"):
        run_import(api, f"---\nid: bowl\ntitle: Bowl\n---\n## Ingredients\n- {food}\n")
        assert get_recipes_by_id(api)["bowl"]["ingredients"] == [food]


def test_report_asks_once_for_the_scheme_of_allergen_codes(api):
    content = "id,Dish,Ingredients\n" + "".join(
        f'{index},"Bowl (1,7)",rice\n' for index in range(MAX_BATCH_ENTRIES + 1)
    )
    job = run_import(api, content)
    assert (["`allergen_codes`" in note for note in job["notes"]], job["counts"].keys()) == ([True], {"created"})
    assert not api.request_json("GET", "/v1/recipes/0")["allergens_complete"]
    repeated_job = run_import(api, content)
    assert (repeated_job["notes"], repeated_job["counts"].keys()) == (job["notes"], {"unchanged"})
    assert run_import(api, content, allergen_codes="eu")["notes"] == []
    recipe = api.request_json("GET", "/v1/recipes/0")
    assert ({"gluten", "milk"} <= recipe["allergens"].keys(), recipe["allergens_complete"]) == (True, True)


def test_price_list_and_matrix_without_ids_extend_the_recipe_with_their_title(api):
    files = {
        "matrix.csv": build_csv([["Dish", *MATRIX_HEADERS], ["Bowl", *build_matrix_cells("Celery")]]),
        "prices.csv": "Dish,Price,Remark\nBowl,8.50,may contain peanuts\nTea,2,",
        "recipes.csv": 'Dish,Ingredients\n"Bowl (3,7)",200 g rice',
    }
    assert run_import(api, build_zip(files), allergen_codes="eu")["counts"]["created"] == 2
    assert "created" not in run_import(api, build_zip(files), allergen_codes="eu")["counts"]
    [bowl] = [recipe for recipe in get_recipes_by_id(api).values() if recipe["ingredients"]]
    assert (bowl["price"], bowl["allergens"].keys()) == (8.5, {"celery", "peanut", "egg", "milk"})


def test_edited_matrix_reaches_a_recipe_that_was_imported_after_it(api):
    header = ["Dish", *MATRIX_HEADERS]
    run_import(api, build_csv([header, ["Bowl", *build_matrix_cells("Celery")]]))
    run_import(api, "Dish,Ingredients\nBowl,200 g rice")
    run_import(api, build_csv([header, ["Bowl", *build_matrix_cells("Celery", "Peanuts")]]))
    assert [recipe["allergens"].keys() for recipe in get_recipes_by_id(api).values()] == [{"celery", "peanut"}] * 2


def test_resolved_sub_recipe_is_not_counted_as_an_unknown_line(api):
    content = "id,Dish,Ingredients\na,Bowl,200 g rice; 1 recipe Zorblax\nb,Zorblax,1 onion; 1 tbsp olive oil"
    job = wait_for_import(api, api.post("/v1/imports", content=content.encode()).json())
    assert (job["counts"]["created"], job["counts"]["with_unknown_lines"]) == (2, 0)


def test_report_names_an_unknown_allergen_and_an_overruled_review(api):
    [row] = run_import(api, 'id,Dish,Ingredients,Allergens\n1,Bowl,rice; butter,"coconut, milk"')["rows"]
    assert (row["outcome"], "coconut" in row["warning"]) == ("created", True)
    [row] = run_import(api, build_csv([["id", "Dish", *MATRIX_HEADERS], ["1", "Bowl", *["no"] * 14]]))["rows"]
    assert "overruled on milk" in row["warning"]
