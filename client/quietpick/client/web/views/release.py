"""Getting a release, saying what it is, and going to another library."""

from starlette.responses import Response

from quietpick.client import Library, UserError, wording
from quietpick.client.results import Synced
from quietpick.client.web.memory import Job, Note
from quietpick.client.web.visit import Visit, go


def welcome(visit: Visit) -> Response:
    return visit.show("welcome", status=visit.library.status())


def settings(visit: Visit) -> Response:
    return visit.show("settings", status=visit.library.status())


def switch(visit: Visit) -> Response:
    """A library that is new comes to exist only when it gets a release."""
    return go(f"../{Library.open(name=visit.form.text('name').strip()).name}/")


def sync(visit: Visit) -> Response:
    form = visit.form

    def work(job: Job) -> str:
        synced = visit.library.sync(
            form.text("source").strip() or None,
            mirrors=form.texts("mirrors"),
            new_publisher=bool(form.text("new_publisher")),
            timeout=form.whole("timeout") or 20,
            progress=job.progress,
        )
        return _after(visit, synced)

    return visit.in_background("Getting the release", work)


def install(visit: Visit) -> Response:
    if len(visit.form.files) != 1:
        raise UserError("Choose one .qpk file first, or drop one on the page.")
    return visit.in_background(
        "Installing the release",
        lambda job: _after(visit, visit.library.install(*visit.form.files[0])),
    )


def _after(visit: Visit, synced: Synced) -> str:
    text = "Installed a release" if synced.new else "Already up to date"
    text += f": {wording.counted(synced.release.items, 'title')}."
    if synced.gained:
        text += f" Matched {wording.counted(synced.gained, 'waiting title')}."
    return visit.noted(Note(text))


def progress(visit: Visit) -> Response:
    job = visit.memory.jobs.get(visit.form.whole("job"))
    if not job or job.done.is_set():
        return go(job.place if job else "./")
    response = visit.show("progress", job=job)
    response.headers["Refresh"] = "1"
    return response
