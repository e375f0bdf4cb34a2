"""Running `quietpick open` as a process, and talking to it without a browser."""

import re
import subprocess
import sys
from contextlib import contextmanager
from html import unescape

import httpx

from tests.support import BIN


class Site:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        found = re.fullmatch(r"(http://127\.0\.0\.1:(\d+))/([\w-]{32})/[^/]+/", self.address)
        assert found, process.stderr.read()
        self.origin, self.port, self.secret = found[1], int(found[2]), found[3]
        self.client = httpx.Client(base_url=self.address, follow_redirects=True, timeout=60)

    def get(self, place="", **fields):
        return self.client.get(place, params=fields or None)

    def post(self, place, files=None, **fields):
        """Send a form, and wait out any page of progress."""
        files = [("files", file) for file in files.items()] if files else None
        response = self.client.post(place, data=fields, files=files)
        while "refresh" in response.headers:
            response = self.client.get(response.url)
        return response

    def stop(self):
        """Return all that the program wrote after the address."""
        self.process.terminate()
        return "".join(self.process.communicate(timeout=30))


@contextmanager
def opened(*options, patch=""):
    start = [BIN / "quietpick"]
    if patch:
        start = [sys.executable, "-c", f"{patch}\nfrom quietpick.client.cli import main\nmain()"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*start, "open", *map(str, options)], **pipes) as process:
        try:
            site = Site(process)
            with site.client:
                yield site
        finally:
            process.terminate()


def note(response):
    """Return what the page says came of a form."""
    return unescape(re.search(r'class="note[^>]*>\s*<p>(.*?)</p>', response.text, re.S)[1])


def shown(response):
    """Return the ids on the page's cards, in order."""
    return list(map(unescape, re.findall(r'name="id" value="([^"]*)"', response.text)))
