"""The job routes."""

from typing import Annotated

from plateclick_client.schemas.base import Id
from plateclick_client.schemas.jobs import Job, JobRequest
from plateclick_common.tasks.jobs import JobQueue
from plateclick_common.web.auth import ApiKeyCallerDep, IdempotencyKey
from plateclick_common.web.routing import create_public_router, depend_on_app_state

router = create_public_router("Jobs")
JobQueueDep = Annotated[JobQueue, depend_on_app_state("job_queue")]


@router.post("/jobs", status_code=202)
async def start_job(
    request: JobRequest, caller: ApiKeyCallerDep, job_queue: JobQueueDep, idempotency_key: IdempotencyKey = None
) -> Job:
    """Enqueue a job. `train` fits the models that the tenant's users share, from their quiz answers and events."""
    return await job_queue.enqueue_job(caller.tenant_id, request.kind, idempotency_key)


@router.get("/jobs/{job_id}")
async def get_job(job_id: Id, caller: ApiKeyCallerDep, job_queue: JobQueueDep) -> Job:
    """Return the job's status and progress."""
    return await job_queue.get_job(caller.tenant_id, job_id)
