"""The wall-clock time of each CLI command on a seeded deployment, except those that train or evaluate."""

import json
import tempfile
import time
from pathlib import Path

from deployment import Deployment, run_command
from synthetic_data import generate_recipes


def measure_commands(deployment: Deployment, catalog_size: int) -> None:
    def time_command(label: str, *arguments: object, env: dict[str, str] = deployment.env) -> None:
        start_time = time.perf_counter()
        run_command(env, *arguments)
        print(f"plateclick {label:<27} {time.perf_counter() - start_time:9.1f} s", flush=True)

    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        catalog_path = directory / "unchanged.jsonl"
        backup_path = directory / "backup.zip"
        catalog_path.write_text("".join(f"{json.dumps(recipe)}\n" for recipe in generate_recipes(catalog_size)))
        time_command("--help", "--help")
        time_command("keys create", "keys", "create")
        time_command("tenants list", "tenants", "list")
        time_command("migrate", "migrate")
        time_command("import, unchanged recipes", "import", catalog_path)
        time_command("export", "export", directory / "export.zip")
        time_command("encoder map", "encoder", "map", directory / "map.jpg")
        time_command("backup", "backup", backup_path)
        sqlite_env = {name: value for name, value in deployment.env.items() if name != "PLATECLICK_DATABASE_URL"}
        time_command(
            "restore, to a directory", "restore", backup_path, "--data-dir", directory / "data", env=sqlite_env
        )
