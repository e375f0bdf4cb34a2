"""The app's main journey in Firefox and in WebKitGTK, as Debian packages them."""

import json
import os
import queue
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.client.web.visitors import StaticHost, serving
from tests.pyodide import in_ci, lacking
from tests.support import qp, write

JOURNEY = Path(__file__).with_name("journey.js")


class ReportingHost(StaticHost):
    """Takes the reports of journey.js, and serves that script even when it is offline."""

    def __init__(self, *folders):
        super().__init__(*folders)
        self.reports = queue.Queue()

    def answer(self, request):
        name, _, report = request.path.removeprefix(self.PATH).partition("?")
        if name not in ("report", JOURNEY.name):
            return super().answer(request)
        if report and (report := json.loads(unquote(report))).get("offline"):
            self.online = False
        elif report:
            self.reports.put(report)
        request.send_response(200)
        request.send_header("Content-Type", "text/javascript")
        request.end_headers()
        request.wfile.write(JOURNEY.read_bytes())


def firefox(address):
    # All that Firefox would ask of its makers goes to the test's host, which has none of it.
    port = urlsplit(address).port
    preferences = {"network.proxy.type": 1, "network.proxy.failover_direct": False}
    for scheme in ("http", "ssl"):
        preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
        preferences[f"network.proxy.{scheme}_port"] = port
    lines = (
        f"user_pref({json.dumps(key)}, {json.dumps(value)});\n"
        for key, value in preferences.items()
    )
    profile = write("profile/user.js", "".join(lines)).parent.absolute()
    program = shutil.which("firefox-esr")
    return program and [program, "--headless", "--no-remote", "--profile", profile, address]


def webkit(address):
    program = next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser"), None)
    return program and shutil.which("xvfb-run") and ["xvfb-run", "-a", program, address]


@in_ci
@pytest.mark.parametrize("command_for", [firefox, webkit])
def test_an_import_a_rating_and_an_offline_return(fan, films, app_files, command_for):
    with serving(ReportingHost(app_files)) as host:
        if not (command := command_for(host.address)):
            lacking(f"{command_for.__name__} is not installed, so the app is not tried in it.")
        host.publish(films)
        page = (app_files / "index.html").read_text()
        write(
            "site/index.html", page.replace("</body>", '<script src="journey.js"></script></body>')
        )
        environment = os.environ | {"HOME": str(Path.cwd())}
        with subprocess.Popen(command, env=environment, start_new_session=True) as browser:
            try:
                report = host.reports.get(timeout=240)
            finally:
                os.killpg(browser.pid, signal.SIGTERM)
    assert not host.online, report
    assert report == {"picks": [pick["title"] for pick in qp("recommend", "-n", 7, "--json").json]}
