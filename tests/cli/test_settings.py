"""Error messages for missing and invalid settings."""

import os
import subprocess

import pytest

from tests.support.executables import find_executable


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({}, "Set PLATECLICK_INTERNAL_SECRET"),
        ({"internal_secret": "changeme"}, "32 or more"),
        ({"internal_secret": "s" * 32}, "Set PLATECLICK_DATABASE_URL"),
        ({"database_url": "mysql://me:hunter2@db/x"}, "postgresql://"),
        ({"database_url": "postgresql://me:hunter2/x@db/x"}, "percent-encoded"),
        ({"cors_origins": "app.example"}, "not an origin"),
    ],
)
def test_invalid_setting_is_reported_without_its_password(settings, expected_message):
    environment = os.environ | {f"PLATECLICK_{name.upper()}": value for name, value in settings.items()}
    command = [find_executable("plateclick"), "worker"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert expected_message in result.stderr
    assert "hunter2" not in result.stderr


def test_validation_error_names_the_environment_variable(plateclick):
    assert "PLATECLICK_TRAIN_INTERVAL" in plateclick("tenants", "list", train_interval="soon").err
