"""Bad input, limits and odd states: each gets a message, and nothing is lost."""

import itertools
import socket

import pytest

from quietpick.client.formats.documents.archives import MAX_BACKUP_BYTES
from quietpick.client.web import messages, routes
from quietpick.shared.release.model import Scale
from tests.client.web.conftest import EXPORT
from tests.client.web.serving import note, opened, shown
from tests.hosts import read_head
from tests.support import install, my_ratings, ok, process, qp, write

FIELDS = (
    "page note from to minutes genre by among like like_title about order kind words stars person "
    "id q row upload job format name rating shelve unshelve titles title friend back at timeout "
    "language show change kept answer unlisted columns statuses imported_at"
)


def test_no_value_of_any_field_is_a_crash(site, small):
    odd = ("", "-1", "0", "999999999", "9" * 99, "nan", "\0\r\n", "²", "../é", "x" * 1001)
    for value in odd:
        for name, field in itertools.product(("picks", "library"), FIELDS.split()[:16]):
            assert site.get(name, **{field: value}).status_code in (200, 404), (field, value)
        everything = dict.fromkeys(FIELDS.split(), value)
        for name in routes.GET:
            assert site.get(name, **everything).status_code in (200, 404), (name, value)
        for name in routes.POST.keys() - {"sync", "rename"}:
            answer = site.post(name, **everything | {"id": "B", "title": "Bravo"})
            assert str(answer.url).startswith(site.address)
    assert "bug" not in site.stop()
    assert my_ratings() == {"A": 5}


def test_refusals_name_their_cause(site, small):
    for place, fields, cause in [
        ("mark", {"id": "B", "rating": 9}, "scale of 1 to 5"),
        ("mark", {"id": "A", "shelve": "watchlist"}, "You have rated Alpha"),
        ("mark", {"id": "B", "title": "Another", "rating": 3}, "catalogue has changed"),
        ("undo", {"change": 77}, "no longer be undone"),
        ("erase", {}, "Tick the box"),
        ("upload", {}, "Choose a file"),
        ("upload-friend", {"files": {"a.csv": "title,rating\nNo,3\n"}}, "in this catalogue"),
        ("install", {"files": {"a.qpk": "junk"}}, "a.qpk"),
        ("rank", {"titles": "Bravo\r\nTwin"}, "Twin (2005)"),
        ("rank", {"titles": "x" * messages.MAX_FIELDS}, "more text than a form takes"),
    ]:
        assert cause in note(site.post(place, **fields))
    assert my_ratings() == {"A": 5}


def test_a_form_leads_back_only_to_the_page(site, small):
    for back in ("//127.0.0.1:1/", "http://127.0.0.1:1/", "\\\\127.0.0.1:1", "../other/"):
        answer = site.client.post("mark", data={"id": "B", "back": back}, follow_redirects=False)
        assert answer.headers["location"].startswith("./?note=")


def test_an_upload_past_the_limit_is_refused_before_it_is_read(site, small):
    assert MAX_BACKUP_BYTES < messages.MAX_UPLOAD
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        connection.sendall(
            f"POST /{site.secret}/default/upload HTTP/1.1\r\nHost: 127.0.0.1:{site.port}\r\n"
            "Content-Type: multipart/form-data; boundary=x\r\n"
            f"Content-Length: {messages.MAX_UPLOAD + 1}\r\n\r\n".encode()
        )
        assert b"location: ./?note=1" in read_head(connection)
    assert "256 MiB" in note(site.get(note=1))
    assert "its size" in note(site.client.post("upload", content=iter([b"endless"])))


def test_answers_about_a_file_add_up(site, small):
    site.post("upload", {"a.csv": "title,rating,date\nBravo,80,01/02/2025\n"})
    site.post("read-again", upload=1, dates="dmy")
    assert "not a scale" in note(site.post("read-again", upload=2, scale="big"))
    site.post("read-again", upload=2, scale="1-100")
    site.post("confirm-import", upload=3)
    assert my_ratings() == {"A": 5, "B": 4}


def test_a_later_export_removes_rows_only_if_asked(site, small):
    ok(qp("import", write("ratings.csv", EXPORT)))
    later = {"ratings.csv": EXPORT.replace("2025-01-02,Bravo,2001,,4\n", "")}
    for number, (answer, kept) in enumerate([("", True), ("yes", False)], 1):
        assert "No longer in the export" in site.post("upload", later).text
        site.post("confirm-import", upload=number, replace=answer)
        assert ("B" in my_ratings()) == kept


def test_an_order_and_an_unlisted_title_are_rated(site, small):
    site.post("rank", titles="Bravo\r\n\r\nAlpha")
    assert my_ratings()["B"] > my_ratings()["A"]
    site.post("undo", change=1)
    assert my_ratings() == {"A": 5}
    assert "Glass</h3>" in site.post("rate-unlisted", unlisted="Glass (2026)", rating=4).text


def test_erasing_leaves_nothing_to_undo(site, small):
    site.post("mark", id="A", forget="yes")
    site.post("erase", sure="yes")
    site.post("undo", change=1)
    assert not my_ratings()


@pytest.mark.parametrize(("scale", "steps"), [(Scale(0, 10), 11), (Scale(-10, 10, 0.01), 11)])
def test_any_scale_gets_buttons_that_work(site, scale, steps):
    install(["A"], scale=scale)
    assert site.get().text.count('name="rating"') == steps
    site.post("mark", id="A", rating=scale.low)
    assert my_ratings() == {"A": scale.low}
    assert site.get("taste").status_code == 200


def test_a_damaged_release_is_repaired_from_the_page(site, small, home):
    write("junk", "junk").replace(home / "default/release.qpk")
    assert "Get the catalogue again" in site.get().text
    assert "Alpha" in site.get("export", format="csv").text
    assert "B" in shown(site.post("sync"))


def test_the_library_is_chosen_and_a_taken_port_is_explained():
    with opened("--no-browser", "--library", "Mes Livres é") as site:
        assert "<bdi>Mes livres é</bdi>" in site.get().text
        again = process("quietpick", "open", "--no-browser", "--port", site.port)
        assert again.refused(str(site.port), "--port 0")
