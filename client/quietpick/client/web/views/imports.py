"""Bringing in an export: upload, answer what it leaves open, preview, confirm, and review."""

from starlette.responses import Response

from quietpick.client import ChoiceNeeded, UserError, import_wording, wording
from quietpick.client.reading import Reading
from quietpick.client.results import Doubt
from quietpick.client.web.forms import Form
from quietpick.client.web.memory import Friend, Job, Note, Upload
from quietpick.client.web.visit import Visit, go

_QUESTIONS = 20


def start(visit: Visit) -> Response:
    return visit.show("import", release=visit.library.release)


def upload(visit: Visit, of_guest: bool = False) -> Response:
    if not visit.form.files:
        raise UserError("Choose a file first, or drop one on the page.")
    return _read(visit, Upload(visit.form.files, of_guest, {}))


def upload_friend(visit: Visit) -> Response:
    return upload(visit, of_guest=True)


def read_again(visit: Visit) -> Response:
    it = _waiting(visit)
    return _read(visit, Upload(it.files, it.of_guest, _answered(it.reading, visit.form)))


def _answered(earlier: Reading, form: Form) -> Reading:
    """Add a form's answers to the earlier ones."""
    columns, statuses = form.texts("columns"), form.texts("statuses")
    if not all("=" in text for text in (*columns, *statuses)):
        raise UserError("Write a column like title=Titel, and a status like gesehen=seen.")
    answers = {
        name: next(iter(form.texts(name)), None)
        for name in ("scale", "dates", "unrated", "profile")
    }
    return {
        "scale": answers["scale"] or earlier.get("scale"),
        "dates": answers["dates"] or earlier.get("dates"),
        "unrated": answers["unrated"] or earlier.get("unrated"),
        "profile": answers["profile"] or earlier.get("profile"),
        "columns": {**earlier.get("columns", {}), **dict(it.split("=", 1) for it in columns)},
        "statuses": {**earlier.get("statuses", {}), **dict(it.rsplit("=", 1) for it in statuses)},
    }


def _read(visit: Visit, it: Upload) -> Response:
    """Read the files and store nothing."""

    def work(job: Job) -> str:
        try:
            if it.of_guest:
                return _add_friend(visit, it)
            it.report = visit.library.import_files(
                it.files, dry_run=True, progress=job.progress, **it.reading
            )
        except ChoiceNeeded as question:
            it.question = question.with_traceback(None)
        return f"preview?upload={visit.memory.uploads.add(it)}"

    return visit.in_background("Reading the export", work)


def _add_friend(visit: Visit, it: Upload) -> str:
    guest = visit.library.read_guest(it.files, **it.reading)
    visit.library.recommend(0, guests=[guest])  # refuses a history that has nothing to go by
    names = ", ".join(name for name, _ in it.files)
    visit.memory.friends.add(Friend(names, guest, visit.library.release))
    visit.memory.uploads.pop(visit.form.whole("upload"))
    return "group"


def _waiting(visit: Visit) -> Upload:
    if not (it := visit.memory.uploads.get(visit.form.whole("upload"))):
        raise UserError("The page no longer holds that file. If it is not imported, add it again.")
    return it


def preview(visit: Visit) -> Response:
    return visit.show("preview", upload=_waiting(visit))


def confirm(visit: Visit) -> Response:
    it, replace = _waiting(visit), bool(visit.form.text("replace"))

    def work(job: Job) -> str:
        report = visit.library.import_files(
            it.files, replace=replace, progress=job.progress, **it.reading
        )
        visit.memory.uploads.pop(visit.form.whole("upload"))
        doubts = any(rows for doubt, rows in report.doubts.items() if doubt is not Doubt.MISSING)
        return visit.noted(Note(import_wording.changes(report)), "review" if doubts else "./")

    return visit.in_background("Importing", work)


def cancel(visit: Visit) -> Response:
    it = visit.memory.uploads.pop(visit.form.whole("upload"))
    return go("group" if it and it.of_guest else "import")


def undo(visit: Visit) -> Response:
    undone = visit.library.undo_import()
    restored = f", and brought back {undone.restored:,}" if undone.restored else ""
    rows = wording.counted(undone.removed, "row")
    return visit.tell(Note(f"Took back the latest import: {rows}{restored}."))


def review(visit: Visit) -> Response:
    questions = visit.library.review(everything=bool(visit.form.text("all")))
    end = max(visit.form.page, 1) * _QUESTIONS
    return visit.show(
        "review",
        questions=questions[end - _QUESTIONS : end],
        total=len(questions),
        more=end < len(questions),
    )


def settle(visit: Visit) -> Response:
    library, number = visit.library, visit.form.whole("row") or 0
    if visit.form.text("forget"):
        (row,) = library.forget(numbers=[number])
        return visit.tell(Note(f"Forgot {wording.full_name(row)}."))
    item = None if visit.form.text("ignore") else visit.item()
    row = library.settle(number, item.item_id if item else None)
    meaning = wording.full_name(item) if item else "no title here"
    return visit.tell(Note(f"{wording.full_name(row)} now means {meaning}."))
