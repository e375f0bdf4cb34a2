"""Compiling the app on the first visit, so that later visits start quickly.

Bytecode is specific to one version of Python, so the operator's cannot make it. The modules that a
visit may need are imported once, and each one's source is then replaced by its bytecode.
"""

import importlib
import importlib.util
import pkgutil
import py_compile
import shutil
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

_MODULES = (
    "numpy",
    "jinja2",
    "quietpick.client.web.browser.app",
    "quietpick.client.sync",
    "quietpick.client.formats",
    "quietpick.client.library",
    "quietpick.client.recommend",
    "quietpick.shared.scoring",
    "quietpick.shared.titles",
)


def compile_app(folder: str, report: Callable[[str, float], object]) -> None:
    """`folder` holds the app's packages, and comes first on the path of imports."""
    code = Path(folder)
    # Python keeps no bytecode for the modules in Pyodide's archive, so they are taken out of it.
    with zipfile.ZipFile(next(entry for entry in sys.path if entry.endswith(".zip"))) as archive:
        archive.extractall(code)
        standard = {name.partition("/")[0] for name in archive.namelist()}
    importlib.invalidate_caches()
    sys.dont_write_bytecode = False
    for done, name in enumerate(_MODULES):
        report("Getting the app ready", (done + 1) / (len(_MODULES) + 2))
        _import_with_modules(name)
    _compile_templates()
    sys.dont_write_bytecode = True

    imported = {name.partition(".")[0] for name in sys.modules}
    for name in standard:
        if name.removesuffix(".py") not in imported:
            shutil.rmtree(code / name) if (code / name).is_dir() else (code / name).unlink()
    for name in list(sys.modules):
        stem = code.joinpath(*name.split("."))
        for source in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
            if source.is_file():
                _replace_with_bytecode(source)
    importlib.invalidate_caches()


def _import_with_modules(name: str) -> None:
    package = importlib.import_module(name)
    if name.startswith("quietpick.") and not name.endswith(".sync"):  # HTTP is not for the app
        for module in pkgutil.walk_packages(getattr(package, "__path__", []), f"{name}."):
            importlib.import_module(module.name)


def _compile_templates() -> None:
    from jinja2 import ModuleLoader

    from quietpick.client.web.rendering import COMPILED, TEMPLATES

    TEMPLATES.compile_templates(COMPILED, zip=None, ignore_errors=False)
    for source in list(COMPILED.glob("*.py")):
        _replace_with_bytecode(source)
    TEMPLATES.loader = ModuleLoader(COMPILED)


def _replace_with_bytecode(source: Path) -> None:
    cached, compiled = (
        Path(importlib.util.cache_from_source(str(source))),
        source.with_suffix(".pyc"),
    )
    if cached.exists():
        cached.rename(compiled)
    else:
        py_compile.compile(str(source), str(compiled), doraise=True)
    source.unlink()
