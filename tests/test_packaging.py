"""The package's metadata agrees with what the code imports and with the data that it ships."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = ROOT / "src" / "earmark" / "data"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NOTICE = (DATA / "NOTICE.md").read_text(encoding="utf-8")


def canonical(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def declared(*extras):
    groups = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][extra] for extra in extras)]
    return {canonical(requirement) for group in groups for requirement in group}


@pytest.fixture(scope="module")
def imported():
    """For `src` and for `scripts`, the third-party distributions that they import, even inside a function."""
    providers, found = packages_distributions(), {}
    for folder in ("src", "scripts"):
        modules = set()
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    modules.update(alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    modules.add(node.module.partition(".")[0])
        modules -= {"earmark", *sys.stdlib_module_names, *(path.stem for path in (ROOT / folder).glob("*.py"))}
        found[folder] = {canonical(providers.get(module, [module])[0]) for module in modules}
    return found


def notice_rows():
    """The notice's table of files: each row's file names, and its licence as an SPDX expression."""
    rows = [line.split("|") for line in NOTICE.splitlines() if line.startswith("| `")]
    return [(re.findall(r"`(.+?)`", cells[1]), cells[2].strip()) for cells in rows]


def test_every_import_is_declared(imported):
    assert not imported["src"] - declared("cluster", "train")
    assert not imported["scripts"] - declared("scripts")


def test_every_dependency_is_imported(imported):
    loaded_by_others = {"websockets", "python-multipart"}  # by uvicorn and by Starlette
    assert declared("cluster", "train") - imported["src"] - loaded_by_others == set()
    assert not declared("scripts") - declared() - imported["scripts"]


def test_every_dependency_is_pinned():
    lines = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    pinned = {canonical(line) for line in lines if "==" in line and not line.startswith("#")}
    assert declared(*PROJECT["optional-dependencies"]) - pinned == {"earmark"}


def test_the_notice_lists_exactly_the_shipped_data():
    licence_files = {path for pattern in PROJECT["license-files"] for path in ROOT.glob(pattern)}
    shipped = [path.name for path in set(DATA.glob("[!.]*")) - licence_files]
    assert sorted(name for names, _ in notice_rows() for name in names) == sorted(shipped)


def test_the_licence_expression_covers_the_code_and_the_data():
    of_data = {licence for _, expression in notice_rows() for licence in expression.split(" AND ")}
    assert set(PROJECT["license"].split(" AND ")) == {"MIT"} | of_data
