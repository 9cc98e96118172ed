"""Scripts and styles: the dashboard's own, and those of installed packages."""

import functools
import gzip
import mimetypes
import re
from importlib.util import find_spec
from pathlib import Path

from flask import Blueprint, Response, abort, request, send_file, url_for

blueprint = Blueprint("assets", __name__)

_MAX_AGE_S = 365 * 86400
_OF_PACKAGES = {
    "plotly.min.js": ("plotly", "package_data"),
    "swagger-ui-bundle.js": ("flask_swagger_ui", "dist"),
    "swagger-ui.css": ("flask_swagger_ui", "dist"),
}


@blueprint.get("/assets/<name>")
def asset(name: str) -> Response:
    if name not in _files():
        abort(404)
    if request.accept_encodings["gzip"]:
        response = Response(_gzipped(name, _version(name)), mimetype=mimetypes.guess_type(name)[0])
        response.content_encoding = "gzip"
        response.cache_control.public, response.cache_control.max_age = True, _MAX_AGE_S
    else:
        response = send_file(_files()[name], max_age=_MAX_AGE_S)
    response.vary.add("Accept-Encoding")
    return response


def url_of(name: str) -> str:
    """It changes with the file, so a browser may keep what it has."""
    return url_for("assets.asset", name=name, v=_version(name))


@functools.cache
def map_style_id() -> str:
    """Plotly writes its maps' styles into the page, which the policy forbids, unless an element
    with this id is there already. The id changes with Plotly's releases."""
    pattern = rb'\.id="([0-9a-f]{64})",\w+\.textContent='
    found = re.search(pattern, _files()["plotly.min.js"].read_bytes())
    return found[1].decode() if found else "plotly"


def _version(name: str) -> str:
    stat = _files()[name].stat()
    return f"{int(stat.st_mtime):x}-{stat.st_size:x}"


@functools.cache
def _gzipped(name: str, _version: str) -> bytes:
    """At the fastest level, as a first visitor waits for it."""
    return gzip.compress(_files()[name].read_bytes(), compresslevel=1)


@functools.cache
def _files() -> dict[str, Path]:
    files = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
    for name, (package, folder) in _OF_PACKAGES.items():
        found = find_spec(package)  # without importing it
        assert found is not None, f"{package} is not installed"
        files[name] = Path(str(found.origin)).with_name(folder) / name
    return files
