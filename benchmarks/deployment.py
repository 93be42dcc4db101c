"""Starts, seeds and restarts a deployment in either mode. Run as a script, it is the CLI with `RandomEncoder`."""

import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from itertools import islice
from pathlib import Path

import httpx
from synthetic_data import RandomEncoder, generate_recipes

sys.path.append(str(Path(__file__).parent.parent))
from tests.support.stack import APP_SERVICES, ServiceStack, run_service_stack

CLI_COMMAND = [sys.executable, "-m", "plateclick"]
RANDOM_ENCODER_COMMAND = [sys.executable, __file__]
SEED_BATCH_SIZE = 500
STARTUP_TIMEOUT_SECONDS = 60


class Mode(StrEnum):
    EMBEDDED = "embedded"
    SERVICES = "services"


class EmbeddedDeployment:
    """`plateclick serve` in a child process, which runs every service."""

    def __init__(self, data_directory: Path, command: list[str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        api_key = secrets.token_hex(16)
        self.api = _create_client(f"http://127.0.0.1:{port}", api_key)
        settings = {
            "URL": str(self.api.base_url),
            "API_KEY": api_key,
            "CACHE_DIR": str(data_directory),
            "DATA_DIR": str(data_directory),
            "TRAIN_INTERVAL": "0",
            "FETCH_IMAGES": "false",
        }
        self.env = {**os.environ, **{f"PLATECLICK_{name}": value for name, value in settings.items()}}
        self.database_url = f"sqlite:///{data_directory}/plateclick.db"
        self._command = [*command, "serve", "--port", str(port)]
        self.start_learner()

    def start_learner(self) -> None:
        self._process = subprocess.Popen(self._command, env=self.env, stdout=subprocess.DEVNULL)
        _wait_until_ready(self.api)

    def kill_learner(self) -> None:
        self._process.kill()
        self._process.wait()

    def get_pid(self, service: str) -> int:
        return self._process.pid


class ServicesDeployment:
    """The compose file's services, as the local processes of the tests' `ServiceStack`."""

    def __init__(self, stack: ServiceStack) -> None:
        self.api = _create_client(stack.url, stack.api.secret)
        self.env = {**os.environ, **stack.get_environment("cli")}
        self.database_url = stack.settings.database_url.get_secret_value().replace("://", "+psycopg2://")
        self._stack = stack

    def start_learner(self) -> None:
        self._stack.start("learner")
        _wait_until_ready(self.api)

    def kill_learner(self) -> None:
        self._stack.kill("learner")

    def get_pid(self, service: str) -> int:
        return self._stack.processes[service].pid


type Deployment = EmbeddedDeployment | ServicesDeployment


@contextmanager
def start_deployment(mode: Mode = Mode.EMBEDDED, real_encoder: bool = False) -> Iterator[Deployment]:
    """Run an empty deployment in a temporary directory. Unless `real_encoder` is true, it uses `RandomEncoder`."""
    command = CLI_COMMAND if real_encoder else RANDOM_ENCODER_COMMAND
    with tempfile.TemporaryDirectory() as directory:
        if mode == Mode.SERVICES:
            with run_service_stack(Path(directory), APP_SERVICES, {"embedding": command}) as stack:
                yield ServicesDeployment(stack)
        else:
            deployment = EmbeddedDeployment(Path(directory), command)
            try:
                yield deployment
            finally:
                deployment.kill_learner()


def run_command(env: dict[str, str], *arguments: object) -> None:
    subprocess.run([*CLI_COMMAND, *map(str, arguments)], env=env, check=True, capture_output=True)


def seed_catalog(api: httpx.Client, catalog_size: int) -> None:
    """Store `catalog_size` synthetic recipes, and wait until they are embedded."""
    recipes = generate_recipes(catalog_size)
    while batch := list(islice(recipes, SEED_BATCH_SIZE)):
        api.post("/v1/recipes", json={"recipes": batch})
    wait_for_embeddings(api, poll_interval_seconds=0.5 + catalog_size / 50_000)


def wait_for_embeddings(api: httpx.Client, poll_interval_seconds: float = 0.5) -> None:
    while api.get("/v1/catalog").json()["waiting"]:
        time.sleep(poll_interval_seconds)


def read_memory_mib(pid: int, peak: bool = False) -> int:
    """Return the resident set size of process `pid`, or its maximum so far if `peak` is true."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", status)[1]) // 1024


def _create_client(url: str, api_key: str) -> httpx.Client:
    return httpx.Client(
        base_url=url,
        headers={"authorization": f"Bearer {api_key}"},
        timeout=300,
        trust_env=False,
        event_hooks={"response": [httpx.Response.raise_for_status]},
    )


def _wait_until_ready(api: httpx.Client) -> None:
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            api.get("/readyz")
            return
        time.sleep(0.02)
    sys.exit(f"The server at {api.base_url} was not ready after {STARTUP_TIMEOUT_SECONDS} seconds.")


if __name__ == "__main__":
    from plateclick_embedding.models import loading

    loading.load_encoder = RandomEncoder
    from plateclick.main import main

    main()
