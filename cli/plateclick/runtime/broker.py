"""Celery with Redis as its broker. A message holds only a task's name, so a lost or duplicate message is harmless."""

import logging
from concurrent.futures import ThreadPoolExecutor

from celery import Celery

from plateclick_common.observability import metrics

logger = logging.getLogger(__name__)
CELERY_TASK_NAME = "plateclick.catch_up"
MESSAGE_TTL_SECONDS = 60
SOCKET_TIMEOUT_SECONDS = 5


def create_celery_app(redis_url: str) -> Celery:
    app = Celery("plateclick", broker=redis_url, set_as_current=False)
    app.conf.update(
        task_default_queue="plateclick",
        task_ignore_result=True,
        task_publish_retry_policy={"max_retries": 1},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_transport_options={
            "socket_timeout": SOCKET_TIMEOUT_SECONDS,
            "socket_connect_timeout": SOCKET_TIMEOUT_SECONDS,
            "socket_keepalive": True,
            "max_retries": 0,
        },
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
    )
    return app


class CeleryNotifier:
    """Notifies the workers of new work, from a background thread. If that fails, the scheduler's next message does."""

    def __init__(self, celery_app: Celery) -> None:
        self._celery_app = celery_app
        self._executor = ThreadPoolExecutor(1, "celery-notifier")
        self._pending_task_names: set[str] = set()

    def notify(self, task_name: str) -> None:
        if task_name not in self._pending_task_names:
            self._pending_task_names.add(task_name)
            self._executor.submit(self._send_message, task_name)

    def _send_message(self, task_name: str) -> None:
        self._pending_task_names.discard(task_name)
        try:
            self._celery_app.send_task(CELERY_TASK_NAME, [task_name], expires=MESSAGE_TTL_SECONDS)
        except Exception as error:  # kombu wraps some of redis-py's exceptions, and propagates others
            metrics.DEPENDENCY_FAILURES.labels("redis").inc()
            logger.warning("Failed to notify the workers of the task %r. %s", task_name, error)
