"""The Celery worker, which runs the services' background tasks, and the scheduler, which triggers them periodically."""

import asyncio
from concurrent.futures import CancelledError, Future
from contextlib import AsyncExitStack, suppress
from threading import Thread
from typing import Any, NoReturn

from celery import Celery, signals

from plateclick.runtime.broker import CELERY_TASK_NAME, MESSAGE_TTL_SECONDS, create_celery_app
from plateclick.runtime.process import configure_process, exit_immediately
from plateclick.runtime.services import ServiceFactory, get_required_setting
from plateclick_common.settings import Settings
from plateclick_common.tasks.background import BackgroundTask

STANDALONE_WORKER_OPTIONS: dict[str, Any] = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}


def run_worker(settings: Settings) -> NoReturn:
    """Run a worker. Each task occupies at most one of its threads, so a long task never blocks the others."""
    celery_app, tasks_by_name = _set_up_celery(settings, "worker")
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    running_futures: set[Future[None]] = set()

    @celery_app.task(name=CELERY_TASK_NAME)
    def run_background_task(name: str) -> None:
        if name in tasks_by_name:
            future = asyncio.run_coroutine_threadsafe(tasks_by_name[name].run_until_idle(), loop)
            running_futures.add(future)
            with suppress(CancelledError):
                future.result()
            running_futures.discard(future)

    @signals.worker_shutting_down.connect(weak=False)
    def cancel_tasks_on_shutdown(**_: object) -> None:
        """Another worker resumes the unfinished work."""
        tasks_by_name.clear()
        for future in list(running_futures):
            future.cancel()

    thread_count = len(tasks_by_name) + 1
    celery_app.Worker(pool_cls="threads", concurrency=thread_count, quiet=True, **STANDALONE_WORKER_OPTIONS).start()
    exit_immediately()


def run_scheduler(settings: Settings) -> None:
    """Run the scheduler. The database determines what is due, so a restart or a second scheduler is harmless."""
    celery_app, tasks_by_name = _set_up_celery(settings, "scheduler")
    celery_app.conf.beat_schedule = {
        name: {
            "task": CELERY_TASK_NAME,
            "args": [name],
            "schedule": task.poll_interval_seconds,
            "options": {"expires": MESSAGE_TTL_SECONDS},
        }
        for name, task in tasks_by_name.items()
    }
    celery_app.Beat(scheduler="celery.beat:Scheduler", quiet=True).run()


def _set_up_celery(settings: Settings, process_name: str) -> tuple[Celery, dict[str, BackgroundTask]]:
    """Configure this process, and return the Celery app and the background tasks by name."""
    configure_process(settings, process_name)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # any receiver stops Celery from configuring logging
    factory = ServiceFactory(settings, AsyncExitStack())
    apps = factory.create_app("recipes"), factory.create_app("learner")
    tasks_by_name = {task.name: task for app in apps for task in app.state.tasks}
    return create_celery_app(get_required_setting(settings, "redis_url")), tasks_by_name
