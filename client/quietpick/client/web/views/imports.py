"""Bringing in an export: upload it, answer what it leaves open, preview it, and confirm."""

from collections.abc import Callable
from functools import partial

from quietpick.client import ChoiceNeeded, UserError, import_wording
from quietpick.client.reading import File, Reading
from quietpick.client.results import Undone
from quietpick.client.web.memory import Job, PendingFiles
from quietpick.client.web.messages import Form, Reply, go
from quietpick.client.web.views import friends
from quietpick.client.web.visit import Visit


def start(visit: Visit) -> Reply:
    latest, doubts = visit.library.latest_import(), visit.library.count_doubts()
    return visit.show("importing/import", latest=latest, doubts=doubts)


def upload(visit: Visit) -> Reply:
    return _read(visit, PendingFiles(_files(visit), _answered({}, visit.form), visit.back))


def upload_friend(visit: Visit) -> Reply:
    return _read(visit, PendingFiles(_files(visit), {}, visit.back, friends.name_for(visit)))


def _files(visit: Visit) -> list[File]:
    """Under `quietpick open`, a folder can be named by its path."""
    paths = [] if visit.in_app else visit.form.lines("path")
    files: list[File] = [*visit.form.files, *paths]
    if not files:
        raise UserError("Choose a file first, or drop one on the page.")
    return files


def read_again(visit: Visit) -> Reply:
    earlier = _waiting(visit)
    reading = _answered(earlier.reading, visit.form)
    return _read(visit, PendingFiles(earlier.files, reading, earlier.back, earlier.friend))


def _answered(earlier: Reading, form: Form) -> Reading:
    """Add a form's answers to the earlier ones. A column is ROLE=NAME, and a status WORD=KIND."""
    columns = [text.partition("=")[::2] for text in form.lines("columns")]
    statuses = [text.rpartition("=")[::2] for text in form.lines("statuses")]
    if len(dict(columns)) < len(columns):
        raise UserError("Two columns were given the same meaning. Choose one column for each.")
    kept_columns = {
        role: name
        for role, name in earlier.get("columns", {}).items()
        if name not in dict(columns).values()
    }
    return {
        "scale": form.text("scale").strip() or earlier.get("scale"),
        "dates": form.text("dates") or earlier.get("dates"),
        "unrated": form.text("unrated") or earlier.get("unrated"),
        "profile": form.text("profile") or earlier.get("profile"),
        "columns": kept_columns | dict(columns),
        "statuses": {**earlier.get("statuses", {}), **dict(statuses)},
    }


def _read(visit: Visit, upload: PendingFiles) -> Reply:
    """Read the files and store nothing."""

    def work(job: Job) -> Reply:
        try:
            if upload.friend:
                return friends.add(visit, upload)
            upload.report = visit.library.import_files(
                upload.files, dry_run=True, progress=job.progress, **upload.reading
            )
        except ChoiceNeeded as question:
            upload.question = question.with_traceback(None)
        return go(f"preview?upload={visit.memory.uploads.add(upload)}")

    return visit.slowly("Reading the file", work)


def _waiting(visit: Visit) -> PendingFiles:
    if not (upload := visit.memory.uploads.get(visit.numbered("upload"))):
        raise UserError("The page no longer holds that file. If it is not imported, add it again.")
    return upload


def preview(visit: Visit) -> Reply:
    upload = _waiting(visit)
    if upload.question:
        return visit.show("importing/question", question=upload.question)
    return visit.show("importing/preview", report=upload.report)


def confirm(visit: Visit) -> Reply:
    library, upload, replace = visit.library, _waiting(visit), bool(visit.form.text("replace"))

    def work(job: Job) -> Reply:
        report = library.import_files(
            upload.files, replace=replace, progress=job.progress, **upload.reading
        )
        visit.memory.uploads.things.clear()
        text = visit.plain(import_wording.changes(report))
        if not (report.added or report.left or (replace and report.gone)):
            return visit.tell(text, "./")
        return visit.changed(text, "./", _only_that_import(library.undo_import))

    return visit.slowly("Importing", work)


def cancel(visit: Visit) -> Reply:
    upload = visit.memory.uploads.pop(visit.numbered("upload"))
    return go(upload.back if upload else "import")


def take_back(visit: Visit) -> Reply:
    """Undo the latest import, provided that it is the one that the screen named."""
    library = visit.library
    if str(library.undo_import(dry_run=True).at) != visit.form.text("imported_at"):
        raise UserError("That is no longer the latest import, so nothing was taken back.")
    text = import_wording.undone(library.undo_import())
    return visit.changed(text, undo=_only_that_import(library.redo_import))


def _only_that_import(turn: Callable[..., Undone]) -> Callable[[], Undone]:
    """Tie an undo or a redo to the import that it would act on now, whatever a command does."""
    look = partial(turn, dry_run=True)
    meant = look().at

    def turn_if_same() -> Undone:
        if look().at != meant:
            raise UserError("Your imports have changed since, so that was not undone.")
        return turn()

    return turn_if_same
