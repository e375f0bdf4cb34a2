"""Getting a release, which the page calls the catalogue, and waiting for slow work."""

from quietpick.client import UserError, wording
from quietpick.client.results import Synced
from quietpick.client.web.memory import Job
from quietpick.client.web.messages import Reply, go
from quietpick.client.web.visit import Visit


def sync(visit: Visit) -> Reply:
    form, new_publisher = visit.form, bool(visit.form.text("new_publisher"))
    if visit.shell.sync_site:
        return _report(visit, visit.shell.sync_site(new_publisher))

    def work(job: Job) -> Reply:
        synced = visit.library.sync(
            form.text("source").strip() or None,
            mirrors=form.lines("mirrors"),
            new_publisher=new_publisher,
            force=bool(form.text("force")),
            timeout=form.whole("timeout") or 20,
            progress=job.progress,
        )
        return _report(visit, synced)

    return visit.slowly("Getting the catalogue", work, can_cancel=True)


def install(visit: Visit) -> Reply:
    if visit.in_app:
        raise UserError("The app takes its catalogue from its own site alone.")
    if len(visit.form.files) != 1:
        raise UserError("Choose one .qpk file first, or drop one on the page.")
    (name, content), force = visit.form.files[0], bool(visit.form.text("force"))
    return visit.slowly(
        "Installing the catalogue",
        lambda job: _report(visit, visit.library.install(name, content, force=force)),
    )


def _report(visit: Visit, synced: Synced) -> Reply:
    text = "The catalogue is ready" if synced.new else "Already up to date"
    text += f": {wording.counted(synced.release.items, 'title')}."
    if synced.gained:
        text += f" Matched {wording.counted(synced.gained, 'waiting title')}."
    return visit.tell(text)


def progress(visit: Visit) -> Reply:
    job = visit.memory.jobs.get(visit.numbered("job"))
    if not job or job.place:
        return go(job.place if job else "./")
    return visit.show("setup/progress", job=job)._replace(refresh=True)


def cancel(visit: Visit) -> Reply:
    """The job stops when it next reports progress, which is before it changes anything."""
    job = visit.memory.jobs.get(visit.numbered("job"))
    if not job or job.place or not job.if_cancelled:
        return go(job.place if job and job.place else "./")
    job.cancelled = True
    return go(job.if_cancelled())
