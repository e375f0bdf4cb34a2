"""Reading small files, and putting what was read in a form that can be checked by eye."""

import io
import zipfile

import pytest

from quietpick.client.formats import Choices, Upload, read_files
from quietpick.shared.errors import UserError


def read(content, name="export.csv", **choices):
    data = content.encode() if isinstance(content, str) else content
    (export,) = read_files([Upload(name, data)], Choices(**choices))
    return export


def said(export):
    """Return each title's rating as "7/10", or its list. A rating with no scale is a number."""

    def word(entry):
        if entry.rating is None:
            return entry.kind
        return entry.rating if entry.high is None else f"{entry.rating:g}/{entry.high:g}"

    return {str(entry.reference): word(entry) for entry in export.entries}


def refusal(content, name="export.csv", **choices):
    with pytest.raises(UserError) as caught:
        read(content, name, **choices)
    assert "--" not in str(caught.value)
    return caught.value


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()
