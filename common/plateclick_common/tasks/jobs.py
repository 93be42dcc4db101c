"""A job queue in SQL. A job that a crash interrupts is run again by the next worker that polls."""

import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from plateclick_client.schemas.jobs import Job
from plateclick_common.database import Database, acquire_advisory_lock, utc_now
from plateclick_common.errors import ApplicationError, NotFoundError, RequestError, ServiceUnavailableError
from plateclick_common.ids import generate_id
from plateclick_common.observability import metrics
from plateclick_common.tables import jobs
from plateclick_common.tasks.background import BackgroundTask, TaskNotifier

logger = logging.getLogger(__name__)
JOB_RETENTION = timedelta(days=30)
MAX_INTERRUPTIONS = 5
POLL_INTERVAL_SECONDS = 5
IS_UNFINISHED = jobs.c.status.in_(["queued", "running"])


@dataclass(frozen=True)
class ProgressReporter:
    """A handler calls this with the completed fraction of its job."""

    database: Database
    job_id: str

    async def __call__(self, fraction: float) -> None:
        await self.database.write(_update_job, self.job_id, {"progress": fraction})


JobHandler = Callable[[str, ProgressReporter], Awaitable[None]]
"""Runs a job, given its tenant id. It must be idempotent."""
EnqueueHook = Callable[[Connection, str], None]
"""Stores a new job's arguments, given its id, in the transaction that enqueues it."""


class JobQueue:
    """Runs each tenant's jobs one at a time, oldest first.

    `handlers` maps the kinds of job in this queue to their handlers. `on_finished` receives each finished job's id.
    """

    def __init__(
        self,
        database: Database,
        handlers: Mapping[str, JobHandler],
        notify_task: TaskNotifier,
        name: str = "jobs",
        on_finished: Callable[[str], Awaitable[None]] | None = None,
    ) -> None:
        self._database = database
        self._handlers = handlers
        self._notify_task = notify_task
        self._on_finished = on_finished
        self.task = BackgroundTask(name, self._run_next_jobs, POLL_INTERVAL_SECONDS)

    async def enqueue_job(
        self, tenant_id: str, kind: str, idempotency_key: str | None = None, on_enqueue: EnqueueHook | None = None
    ) -> Job:
        job_id = generate_id("job", f"{tenant_id}/{kind}", idempotency_key)
        await self._database.write(_insert_job, job_id, tenant_id, kind, on_enqueue)
        self._notify_task(self.task.name)
        return await self.get_job(tenant_id, job_id)

    async def get_job(self, tenant_id: str, job_id: str) -> Job:
        if row := await self._database.read(_find_job, tenant_id, job_id):
            return Job.model_validate(row)
        raise NotFoundError(f"There is no job {job_id!r}. Finished jobs are kept for {JOB_RETENTION.days} days.")

    async def _run_next_jobs(self) -> bool:
        """Run one job for each tenant whose lock is free, and return whether any ran."""
        has_run = False
        for tenant_id in await self._database.read(_list_tenants_with_jobs, self._handlers):
            async with self._database.try_advisory_lock(self.task.name, tenant_id) as is_acquired:
                if is_acquired and (job := await self._database.read(_find_next_job, tenant_id, self._handlers)):
                    await self._run_job(job)
                    has_run = True
        return has_run

    async def _run_job(self, job: Row[Any]) -> None:
        async def update_job(**values: object) -> None:
            await self._database.write(_update_job, job.id, values)

        # If the job is marked as running although its lock was free, its worker has exited.
        interruption_count = job.interruptions + (job.status == "running")
        outcome: dict[str, object] = {"status": "succeeded", "progress": 1}
        try:
            if interruption_count >= MAX_INTERRUPTIONS:
                raise ApplicationError(
                    f"The job's worker died {interruption_count} times while running it. It may need more memory."
                )
            await update_job(status="running", interruptions=interruption_count)
            await self._handlers[job.kind](job.tenant_id, ProgressReporter(self._database, job.id))
        except ServiceUnavailableError:
            await update_job(status="queued")
            raise
        except Exception as error:
            is_expected = isinstance(error, ApplicationError)
            level = logging.INFO if isinstance(error, RequestError) else logging.ERROR
            logger.log(level, "The %s job %s failed: %s", job.kind, job.id, error, exc_info=not is_expected)
            outcome = {"status": "failed", "error": str(error) if is_expected else "The server's log has the cause."}
        await update_job(**outcome, finished_at=utc_now())
        metrics.JOBS.labels(job.kind, outcome["status"]).inc()
        if self._on_finished:
            await self._on_finished(job.id)


def _find_job(connection: Connection, tenant_id: str, job_id: str) -> Row[Any] | None:
    return connection.execute(select(jobs).filter_by(tenant_id=tenant_id, id=job_id)).first()


def _insert_job(connection: Connection, job_id: str, tenant_id: str, kind: str, on_enqueue: EnqueueHook | None) -> None:
    """Insert the job unless it exists, and delete the tenant's expired jobs."""
    acquire_advisory_lock(connection, "jobs", tenant_id)
    is_expired = jobs.c.finished_at < utc_now() - JOB_RETENTION
    connection.execute(delete(jobs).where(jobs.c.tenant_id == tenant_id, is_expired))
    if _find_job(connection, tenant_id, job_id) is None:
        job = {"id": job_id, "tenant_id": tenant_id, "kind": kind, "status": "queued", "progress": 0}
        connection.execute(insert(jobs).values(**job, created_at=utc_now()))
        if on_enqueue:
            on_enqueue(connection, job_id)


def _list_tenants_with_jobs(connection: Connection, kinds: Collection[str]) -> set[str]:
    return set(connection.scalars(select(jobs.c.tenant_id).where(IS_UNFINISHED, jobs.c.kind.in_(list(kinds)))))


def _find_next_job(connection: Connection, tenant_id: str, kinds: Collection[str]) -> Row[Any] | None:
    query = select(jobs).where(IS_UNFINISHED, jobs.c.tenant_id == tenant_id, jobs.c.kind.in_(list(kinds)))
    return connection.execute(query.order_by(jobs.c.created_at).limit(1)).first()


def _update_job(connection: Connection, job_id: str, values: dict[str, object]) -> None:
    connection.execute(update(jobs).filter_by(id=job_id).values(values))
