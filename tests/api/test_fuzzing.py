"""Fuzzing of every route with Schemathesis."""

import subprocess

from tests.support.executables import find_executable

EXISTING_IDS_CONFIG = """
[parameters]
user_id = "u"
recipe_id = "beef-curry"
quiz_id = "{quiz}"
"""


def test_schemathesis_finds_no_server_error_or_response_schema_violation(seeded_api, tmp_path):
    """Run once with existing ids, so that requests are not all rejected with 404, and once with generated ids."""
    for config, exclude_options in (
        (EXISTING_IDS_CONFIG.format(quiz=seeded_api.start_quiz()["id"]), ["--exclude-operation-id", "erase_user"]),
        ("", []),
    ):
        (tmp_path / "schemathesis.toml").write_text(config)
        command = [
            find_executable("schemathesis"),
            "run",
            f"{seeded_api.url}/openapi.json",
            "--header",
            f"Authorization: Bearer {seeded_api.secret}",
        ]
        check_options = ["--checks", "not_a_server_error,response_schema_conformance", "--phases", "examples,fuzzing"]
        generation_options = ["--max-examples", "15", "--seed", "1", "--generation-database", "none"]
        command += [*check_options, *generation_options, *exclude_options]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout
