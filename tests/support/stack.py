"""The compose file's own commands, environment and health checks, as local processes.

Each container gets its own loopback address and each volume a directory. Ports are unchanged.
"""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import httpx
import pytest
from redis import Redis

from plateclick_common.settings import Settings
from tests.support.compose import PROJECT_ROOT, resolve_services
from tests.support.executables import find_executable, require_executable
from tests.support.server import ApiClient, RunningServer, wait_until

APP_SERVICES = ["gateway", "recipes", "learner", "embedding", "worker", "scheduler"]
FAKE_ENCODER_COMMAND = {"embedding": [sys.executable, "-m", "tests.support.fake_encoder_command"]}
DEFAULT_SETTINGS = {"train_interval": 0, "fetch_images": False}
POSTGRES_USER_OPTIONS = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
"""PostgreSQL refuses to run as root."""


class ServiceStack(RunningServer):
    """A container has its service's name. A replica's name adds a digit, as in `learner2`."""

    def __init__(self, directory, programs, settings):
        self.directory = directory
        self.programs = programs
        self.processes = {}
        self.services = resolve_services(directory, **settings)
        self._network = f"127.{random.randrange(2, 250)}.{random.randrange(250)}"
        self._hosts = []
        self._postgres_data = Path(tempfile.mkdtemp(prefix="plateclick-postgres-"))
        env = self.get_environment("cli")
        setting_values = {name.removeprefix("PLATECLICK_").lower(): value for name, value in env.items()}
        super().__init__(
            env["PLATECLICK_URL"],
            ApiClient(env["PLATECLICK_URL"], env["PLATECLICK_API_KEY"]),
            Settings(**{name: value for name, value in setting_values.items() if name in Settings.model_fields}),
        )

    def get_address(self, container):
        if container not in self._hosts:
            self._hosts.append(container)
        return f"{self._network}.{self._hosts.index(container) + 1}"

    def get_environment(self, container):
        environment = self._get_service(container)["environment"]
        return {name: self._localize(container, value) for name, value in environment.items()}

    def start(self, container, **env):
        program, *arguments = (
            self._localize(container, argument) for argument in self._get_service(container)["command"]
        )
        options = {"cwd": PROJECT_ROOT}
        if program == "postgres":
            arguments += ["-D", self._postgres_data, "-h", self.get_address(container), "-k", ""]
            options = {"cwd": self._postgres_data, **POSTGRES_USER_OPTIONS}
        if program == "redis-server":
            options = {"cwd": self.directory}
        with (self.directory / f"{container}.log").open("ab") as log:
            self.processes[container] = subprocess.Popen(
                [*self._get_command(container, program), *arguments],
                env={**os.environ, **self.get_environment(container), **env},
                stdout=log,
                stderr=log,
                **options,
            )

    def wait_until_healthy(self, *containers):
        for container in containers:
            _, program, *arguments = self._get_service(container)["healthcheck"]["test"]
            check = [
                find_executable(program),
                *(self._localize(container, argument, is_health_check=True) for argument in arguments),
            ]

            def is_healthy(container=container, check=check):
                assert self.processes[container].poll() is None, "the process has exited"
                env = {**os.environ, **self.get_environment(container)}
                return subprocess.run(check, env=env, capture_output=True).returncode == 0

            try:
                wait_until(is_healthy, 120, poll_interval_seconds=0.2)
            except AssertionError as error:
                error.add_note(
                    f"{container} did not become healthy. Its log ends:\n{self.read_log(container)[-3_000:]}"
                )
                raise

    def kill(self, container):
        """Send SIGKILL to the process and its children, as `docker kill` does."""
        process = self.processes.pop(container)
        children = []
        if process.poll() is None:
            process.send_signal(signal.SIGSTOP)
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        for pid in map(int, children):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.kill()
        process.wait()
        wait_until(lambda: not any(_is_running(pid) for pid in children))

    @contextmanager
    def simulate_outage(self, *containers):
        for container in containers:
            self.kill(container)
        try:
            yield
        finally:
            for container in containers:
                self.start(container)
            self.wait_until_healthy(*containers)

    def run_cli(self, *arguments, **options):
        """The equivalent of `docker compose run cli ...`."""
        env = {**os.environ, **self.get_environment("cli"), **options.pop("env", {})}
        return subprocess.run(
            [*self._get_command("cli", "plateclick"), *arguments], env=env, capture_output=True, **options
        )

    def read_log(self, container):
        return (self.directory / f"{container}.log").read_text()

    def fetch_metrics(self, container):
        return httpx.get(f"http://{self.get_address(container)}:9100/metrics", trust_env=False).text

    @cached_property
    def redis(self):
        return Redis.from_url(self.settings.redis_url.get_secret_value())

    def dump_database(self):
        dump = subprocess.check_output([find_executable("pg_dump"), self.settings.database_url.get_secret_value()])
        return dump + b"".join(self.redis.keys())

    def start_all(self, *containers):
        self._create_database()
        self.start("redis")
        self.start("migrate")
        assert self.processes.pop("migrate").wait() == 0, self.read_log("migrate")
        for container in containers:
            self.start(container)
        self.wait_until_healthy("redis", *reversed(containers))

    def stop_all(self):
        for container in list(self.processes):
            if container == "postgres":  # SIGQUIT lets it free its shared memory
                self.processes[container].send_signal(signal.SIGQUIT)
                self.processes.pop(container).wait()
            else:
                self.kill(container)
        shutil.rmtree(self._postgres_data)

    def _create_database(self):
        """Initialize the cluster as the PostgreSQL image does, with a collation that differs from Python's order."""
        env = self.get_environment("postgres")
        user, password = env["POSTGRES_USER"], env["POSTGRES_PASSWORD"]
        if POSTGRES_USER_OPTIONS:
            shutil.chown(self._postgres_data, **POSTGRES_USER_OPTIONS)
        locale = ["--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"]
        with tempfile.NamedTemporaryFile("w", buffering=1) as file:
            print(password, file=file)
            Path(file.name).chmod(0o644)
            account = ["-U", user, "--auth=scram-sha-256", f"--pwfile={file.name}"]
            initdb = [find_executable("initdb"), "--no-sync", *locale, *account, self._postgres_data]
            subprocess.run(initdb, cwd="/", check=True, capture_output=True, **POSTGRES_USER_OPTIONS)
        self.start("postgres")
        self.wait_until_healthy("postgres")
        createdb = [find_executable("createdb"), "-h", self.get_address("postgres"), "-U", user, env["POSTGRES_DB"]]
        subprocess.run(createdb, env={**os.environ, "PGPASSWORD": password}, check=True)

    def _get_service(self, container):
        return self.services[container.rstrip("23456789")]

    def _get_command(self, container, program):
        return self.programs[container] if container in self.programs else [find_executable(program)]

    def _localize(self, container, text, is_health_check=False):
        text = text.replace("127.0.0.1" if is_health_check else "0.0.0.0", self.get_address(container))
        text = re.sub(rf"(?<=[/@])({'|'.join(self.services)})(?=:\d)", lambda host: self.get_address(host[0]), text)
        for volume in self._get_service(container).get("volumes", []):
            text = re.sub(f"^{volume['target']}", str(self.directory / volume["source"]), text)
        return text


def _is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@contextmanager
def run_service_stack(directory, containers=APP_SERVICES, programs=FAKE_ENCODER_COMMAND, **settings):
    if sys.platform != "linux":
        pytest.skip("The separate services are tested on Linux, where all of 127.0.0.0/8 is loopback.")
    require_executable("initdb", "apt-get install postgresql")
    require_executable("redis-server", "apt-get install redis-server")
    directory.mkdir(exist_ok=True)
    stack = ServiceStack(directory, programs, {**DEFAULT_SETTINGS, **settings})
    try:
        stack.start_all(*containers)
        yield stack
    finally:
        stack.stop_all()
