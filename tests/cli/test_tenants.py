"""`plateclick tenants` and `plateclick keys`."""

import re

import pytest

from tests.support.server import ApiClient


@pytest.fixture
def run_command(plateclick, server):
    return lambda *arguments: plateclick(*arguments, "--data-dir", server.settings.data_dir)


def test_new_key_works_immediately_and_revoking_it_revokes_its_tokens(run_command, server):
    first_key_api = ApiClient(server.url, run_command("tenants", "create", "bistro").out.strip())
    result = run_command("keys", "create", "bistro", "--name", "[till]")
    second_key_api = ApiClient(server.url, result.out.strip())
    key_id = re.search(r"key_\w+", result.err)[0]
    user_api = second_key_api.create_user_client("u")
    assert re.search(r"bistro +2", run_command("tenants", "list").out)
    listing = run_command("keys", "list").out
    assert key_id in listing
    assert "[till]" in listing
    assert second_key_api.secret not in listing

    assert run_command("keys", "revoke", key_id).status == 0
    assert [api.get("/v1/users/u").status_code for api in (first_key_api, second_key_api, user_api)] == [200, 401, 401]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (("tenants", "create", "default"), "already exists"),
        (("tenants", "create", "Two Words"), "lower-case"),
        (("keys", "create", "unknown"), "no tenant"),
        (("keys", "revoke", "key_0"), "no key"),
        (("keys", "revoke", "startup"), "To replace it"),
    ],
)
def test_invalid_argument_is_reported(run_command, arguments, expected_message):
    result = run_command(*arguments)
    assert result.status == 1
    assert expected_message in result.err


def test_directory_without_a_database_is_not_modified(plateclick, tmp_path):
    assert "has no database" in plateclick("tenants", "list", "--data-dir", tmp_path).err
    assert list(tmp_path.iterdir()) == []
