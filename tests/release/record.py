"""Records a release's stored data, responses and public names as fixtures for the tests in this directory.

Run it once for each release, from the root of a checkout of the released commit, and commit the new directory:

    python -m tests.release.record "$(git rev-parse --short HEAD)"

The tests find every recorded directory. Never record one again: its purpose is that older code wrote it.
"""

import json
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from tests.release.harness import (
    MODEL_KINDS,
    RELEASES_DIRECTORY,
    RestClient,
    compute_encoder_vectors,
    execute_sql,
    read_api_key,
    run_command,
    start_server,
    wait_until,
)
from tests.release.public_names import collect_public_names
from tests.support.models import create_noise_image, write_labeled_photos, write_small_siglip

EVENT_TYPES = ["shown", "viewed", "cooked", "ordered", "liked", "disliked"]
LIKED_SUBSTRINGS = ["chicken", "salad", "with", "and", "ch", "ro"]
USER_SETTINGS = {
    "restricted": {
        "timezone": "Europe/Berlin",
        "diets": ["vegetarian"],
        "allergens": ["peanut"],
        "avoid": ["mushrooms"],
        "nutrient_limits": ["calories_kcal<=700"],
    },
    "goals": {
        "goals": {"calories": "reduce", "protein": "increase", "fibre": "keep"},
        "goal_weight": 0.3,
        "avoid_repeats": False,
        "corrections": {"ingredients": {"garlic": "like"}, "cuisines": {"Thai": "dislike"}},
    },
    "adaptive-unfinished": {},
    "plateclick-unfinished": {},
    "plateclick-finished": {},
    "adaptive-finished": {},
}
UEDA_PARAMETERS = {
    "period_days": 30,
    "favourites": 10,
    "dislike_exponent": 2.0,
    "dislike_among": "catalog",
    "fewest_opened": 2,
    "repeat_penalty": 0.25,
    "similarity": "cosine",
}


def import_file(client, content, **options):
    job = client.request_json("POST", "/v1/imports", content=content.encode(), params=options)
    wait_until(lambda: client.request_json("GET", f"/v1/imports/{job['id']}")["status"] == "succeeded")
    return job["id"]


def create_catalog(client):
    """Return the import ids, the starter recipe ids, and the last starter recipe, which is not stored yet."""
    lines = (files("plateclick") / "starter_menu.jsonl").read_text("utf-8").splitlines()[::5]
    recipes = [json.loads(line) for line in lines]
    recipe_ids = [recipe["id"] for recipe in recipes]
    table = "id,title,ingredients,shelf\ntoast,Toast,2 slices bread; 10 g zorblat,A1\nuntitled,,1 egg,A2\n"
    import_ids = [
        import_file(client, "\n".join(lines[:-1]), name="starter.jsonl"),
        import_file(client, table, name="breakfast.csv", menu="breakfast", decimal="point"),
    ]
    for index, recipe_id in enumerate(recipe_ids[:8]):
        client.request_json("PUT", f"/v1/recipes/{recipe_id}/image", content=create_noise_image(index))
    declared_recipe = recipes[1] | {"declared_allergens": ["sesame"], "metadata": {"price": 12.5}}
    client.request_json("PUT", f"/v1/recipes/{recipe_ids[1]}", declared_recipe)
    client.request_json("PUT", f"/v1/recipes/{recipe_ids[2]}/review", {"allergens": ["milk"], "diets": ["halal"]})
    client.request_json("PUT", f"/v1/recipes/{recipe_ids[3]}/review", {"allergens": ["mustard"]})
    client.wait_for_processing()
    return import_ids, recipe_ids, recipes[-1]


def create_users(client, recipe_ids):
    """Give each user settings, a quiz and events of every type, and return the quiz ids."""
    quiz_ids = []
    for user_index, (user_id, settings) in enumerate(USER_SETTINGS.items()):
        client.request_json("PUT", f"/v1/users/{user_id}", settings)
        engine = "plateclick" if user_id.startswith("plateclick") else "adaptive"
        options = {"engine": engine, "rounds": 5, "seed": user_index, "exclude_ids": ["toast"]}
        quiz = client.request_json("POST", f"/v1/users/{user_id}/quizzes", options)
        while not quiz["done"] and not (user_id.endswith("unfinished") and quiz["answered"] == 3):
            quiz = client.answer_question(quiz, LIKED_SUBSTRINGS[user_index])
        quiz_ids.append(quiz["id"])
        # The events are old enough that time-based penalties are zero, so scores do not depend on the test's date.
        events = [
            {
                "user_id": user_id,
                "recipe_id": recipe_ids[(user_index * 2 + index) % 20],
                "type": event_type,
                "at": f"2020-01-{index + 1:02}T12:00:00Z",
            }
            for index, event_type in enumerate(EVENT_TYPES * 2)
        ]
        assert client.request_json("POST", "/v1/events", {"events": events})["accepted"] == len(events)
    return quiz_ids


def record_first_tenant(client):
    import_ids, recipe_ids, late_recipe = create_catalog(client)
    quiz_ids = create_users(client, recipe_ids)
    job = client.request_json("POST", "/v1/jobs", {"kind": "train"})
    wait_until(lambda: client.request_json("GET", f"/v1/jobs/{job['id']}")["status"] == "succeeded")
    # These changes are below the refit threshold, so the stored basis differs from one that is fitted again.
    client.request_json("PUT", f"/v1/recipes/{late_recipe['id']}", late_recipe)
    client.request_json("DELETE", f"/v1/recipes/{recipe_ids[10]}")
    client.request_json("PUT", "/v1/users/new", {})
    client.wait_for_processing()
    token = client.request_json("POST", "/v1/users/restricted/tokens", {})["token"]
    rankings = [
        {"user_id": user_id, "request": {"recipe_ids": recipe_ids, "strategy": strategy}}
        for user_id in ["new", *USER_SETTINGS]
        for strategy in ("blend", "quiz")
    ]
    return {
        "token": token,
        "deleted_recipe_id": recipe_ids[10],
        "rankings": [
            ranking | {"response": client.fetch_scores(ranking["user_id"], ranking["request"])} for ranking in rankings
        ],
        "photo_hashes": {
            path: client.fetch_sha256(path) for path in (f"/v1/recipes/{name}/image" for name in recipe_ids[:8])
        },
        "paths": {
            "recipes": ["/v1/recipes?limit=100", "/v1/catalog", "/v1/catalog/export?limit=100"],
            "users": ["/v1/users"],
            "exports": [f"/v1/users/{user_id}/export" for user_id in USER_SETTINGS],
            "profiles": [f"/v1/users/{user_id}/profile" for user_id in USER_SETTINGS],
            "quizzes": [f"/v1/quizzes/{quiz_id}" for quiz_id in quiz_ids],
            "imports": [f"/v1/imports/{name}{suffix}" for name in import_ids for suffix in ("", "/rows")],
        },
    }


def fetch_responses(client, paths):
    return {path: client.request_json("GET", path) for path in paths}


def record_second_tenant(client):
    client.request_json("PUT", "/v1/recipes/toast", {"title": "Cheese toast", "ingredients": ["bread", "cheddar"]})
    client.request_json("PUT", "/v1/users/restricted", {"allergens": ["milk"]})
    client.wait_for_processing()
    return fetch_responses(client, ["/v1/recipes", "/v1/users"])


def record_stored_data(root_directory, output_directory):
    """Write `data.zip` and `backup.zip`, and return the responses that they must produce."""
    data_directory = root_directory / "data"
    with start_server(root_directory) as url:
        api_key = read_api_key(data_directory)
        second_key = run_command("tenants", "create", "second", "--data-dir", data_directory)
        with RestClient(url, api_key) as client, RestClient(url, second_key) as second_client:
            expected = record_first_tenant(client)
            expected["second_tenant"] = {"api_key": second_key, "responses": record_second_tenant(second_client)}
    # The API limits a token's lifetime to one year, and the fixture must not expire.
    execute_sql(data_directory, "UPDATE user_tokens SET expires_at = '2999' || substr(expires_at, 5)")
    with start_server(root_directory) as url, RestClient(url, api_key) as client:
        expected["responses"] = {name: fetch_responses(client, paths) for name, paths in expected.pop("paths").items()}
    model_rows = execute_sql(
        data_directory, "SELECT kind FROM learned_models WHERE tenant_id = 'default' AND length(arrays) > 1000"
    )
    assert sorted(kind for (kind,) in model_rows) == MODEL_KINDS
    run_command("backup", root_directory / "backup.zip", "--data-dir", data_directory)
    shutil.copyfile(root_directory / "backup.zip", output_directory / "backup.zip")
    write_archive(data_directory, output_directory / "data.zip")
    return expected | {"api_key": api_key}


def record_trained_encoder(root_directory, output_directory):
    """Write `encoder.zip`, with a trained encoder and sample photos, and return the vectors that it must produce."""
    # An encoder stores its base model's name. A model in an offline hub cache keeps local paths out of the fixture.
    revision = "0" * 40
    environment = {
        "HF_HUB_CACHE": str(root_directory / "hub"),
        "HF_HUB_OFFLINE": "1",
        "PLATECLICK_CACHE_DIR": str(root_directory / "training-cache"),
    }
    with patch("tests.support.models.SMALL_SIGLIP_EMBEDDING_SIZE", 16):
        write_small_siglip(root_directory / "hub" / "models--fixture--siglip" / "snapshots" / revision)
    photos_directory = write_labeled_photos(root_directory / "photos")
    trained_directory = root_directory / "trained"
    archive_directory = root_directory / "archive"
    run_command(
        *("encoder", "train", photos_directory, "--output", trained_directory, "--steps", 20, "--pairs", 8),
        PLATECLICK_ENCODER_MODEL="fixture/siglip",
        PLATECLICK_ENCODER_REVISION=revision,
        **environment,
    )
    encoder_directory = archive_directory / "encoder"
    run_command("encoder", "fetch", encoder_directory, PLATECLICK_ENCODER_MODEL=str(trained_directory), **environment)
    for index, title in enumerate(["curry", "pizza", "salad"]):
        (archive_directory / f"{title}.jpg").write_bytes(create_noise_image(index))
    write_archive(archive_directory, output_directory / "encoder.zip")
    return compute_encoder_vectors(archive_directory).tolist()


def write_archive(directory, archive_path):
    with ZipFile(archive_path, "w", ZIP_DEFLATED) as archive:
        for path in sorted(directory.rglob("*")):
            if path.is_file() and path.suffix != ".lock":
                archive.write(path, path.relative_to(directory))


def record_release(release_name):
    output_directory = RELEASES_DIRECTORY / release_name
    output_directory.mkdir()
    with TemporaryDirectory() as directory:
        public_names = collect_public_names(Path(directory, "names"))
        expected = record_stored_data(Path(directory, "server"), output_directory)
        expected["encoder_vectors"] = record_trained_encoder(Path(directory, "encoder"), output_directory)
    expected["ueda_parameters"] = UEDA_PARAMETERS
    for name, content in {"expected.json": expected, "public_names.json": public_names}.items():
        (output_directory / name).write_text(json.dumps(content, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    record_release(sys.argv[1])
