"""The JSON API. Each docstring here is shown on its OpenAPI page."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Path, Query, Request, Response

from enerprop.errors import InputError
from enerprop.report.document import report_html
from enerprop.report.inventory import Choices
from enerprop.tables.writing import WRITERS
from enerprop.web.jobs import Job, Jobs
from enerprop.web.schemas import JobRequest, JobStatus, PredictRequest, Refusal, ResultRow
from enerprop.web.submissions import Submission
from enerprop.web.tasks import table_file
from enerprop.web.workers import Workers

router = APIRouter(prefix="/api", responses={"4XX": {"model": Refusal, "description": "Refused"}})

# A job that ends within this time needs no progress bar.
_SHORT_JOB_S = 0.7
_FILE: dict[int | str, dict[str, Any]] = {200: {"description": "The file"}}


async def _workers(request: Request) -> Any:
    return request.state.workers


async def _jobs(request: Request) -> Any:
    return request.state.jobs


async def _choices(request: Request) -> Any:
    return request.state.choices


TheChoices = Annotated[Choices, Depends(_choices)]
TheWorkers = Annotated[Workers, Depends(_workers)]
TheJobs = Annotated[Jobs, Depends(_jobs)]
JobId = Annotated[str, Path(description="The `id` that starting the job gave.")]


async def _job(job_id: JobId, jobs: TheJobs) -> Job:
    return jobs.find(job_id)


TheJob = Annotated[Job, Depends(_job)]


@router.post("/predict", response_model=list[ResultRow])
def predict(request: PredictRequest, workers: TheWorkers, choices: TheChoices) -> Response:
    """One row for each structure, in order. A bad structure gives a row whose `status` is `error`."""
    job = Job(
        workers,
        Submission(request.applied_to(choices), request.structures, measurements=request.measurements()),
    )
    rows = job.assess().table().to_json(orient="records", force_ascii=False)
    return Response(rows, media_type="application/json")


@router.post("/jobs", status_code=202)
def start_job(
    form: Annotated[JobRequest, Form(media_type="multipart/form-data")],
    workers: TheWorkers,
    jobs: TheJobs,
    choices: TheChoices,
) -> JobStatus:
    """Assess pasted text and files in the background. A filled cell wins over a field of its name."""
    # A form whose file field was left alone sends a file without a name.
    files = [(file.filename, file.file.read()) for file in form.file if file.filename]
    if not (files or form.text.strip()):
        raise InputError("give a structure or a file")
    submission = Submission(
        form.applied_to(choices), (), form.text, files, form.column.strip() or None, form.measurements()
    )
    job = Job(workers, submission)
    jobs.start(job)
    job.ended.wait(_SHORT_JOB_S)
    return _status(job)


@router.get("/jobs/{job_id}")
async def job_status(job: TheJob) -> JobStatus:
    """Ask until `state` is `done` or `failed`."""
    return _status(job)


@router.get("/jobs/{job_id}/results.{extension}", response_class=Response, responses=_FILE)
def download_results(
    job: TheJob, extension: Annotated[str, Path(description=", ".join(WRITERS))], workers: TheWorkers
) -> Response:
    """The table that `enerprop predict` would write: your columns, then the results."""
    if f".{extension}" not in WRITERS:
        raise HTTPException(404, f"the formats are {', '.join(WRITERS)}")
    content = workers.run(table_file, job.results.table(), f".{extension}")
    media_type = "application/json" if extension == "json" else "application/octet-stream"
    return _download(content, f"enerprop-results.{extension}", media_type)


@router.get("/jobs/{job_id}/report.html", response_class=Response, responses=_FILE)
def download_report(
    job: TheJob,
    workers: TheWorkers,
    row: Annotated[int | None, Query(description="Report on this row alone; the first is 1.")] = None,
) -> Response:
    """The self-contained report that `enerprop report` would write."""
    compounds = job.results.compounds if row is None else [job.compound(row)]
    html = workers.run(report_html, compounds)
    return _download(html.encode(errors="replace"), "enerprop-report.html", "text/html")


@router.delete("/jobs/{job_id}", status_code=204)
async def forget_job(job_id: JobId, jobs: TheJobs) -> None:
    """Stop the job if it is running, and forget its input and results."""
    jobs.forget(job_id)


def _status(job: Job) -> JobStatus:
    heading = job.heading
    return JobStatus(
        id=heading.id,
        state=job.state,
        rows=heading.rows,
        done=job.done,
        error=job.error,
        notices=heading.provenance.notices,
    )


def _download(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type)
