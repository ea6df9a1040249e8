import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest

from derive.checking.project import loading, sources
from derive.cli.main import main
from derive.collecting import collect_seldom


def pytest_configure(config):
    """The tests neither read nor write the cache of whoever runs them."""
    folder = tempfile.mkdtemp(prefix="derive-tests-")
    os.environ["DERIVE_CACHE"] = os.path.join(folder, "cache")
    os.environ["XDG_STATE_HOME"] = os.path.join(folder, "state")
    config.add_cleanup(lambda: shutil.rmtree(folder))
    collect_seldom()


@pytest.fixture(scope="session", autouse=True)
def patience():
    """The searches count their steps, so with time to spare no verdict depends on the machine's load."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("derive.checking.steps.one_off.STEP_SECONDS", 600.0)
        patch.setattr("derive.papers.judging.answering.STEP_SECONDS", 600.0)
        patch.setattr("derive.checking.project.checker.RESULT_SECONDS", 1200.0)
        yield


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def own_library(write, tmp_path, monkeypatch):
    """The folder `installed` stands in for the library."""
    for module in (sources, loading):
        monkeypatch.setattr(module, "LIBRARY", tmp_path.resolve() / "installed")


@dataclass
class Run:
    code: int
    output: str


@pytest.fixture
def command(capsys):
    """Runs `derive` in this process, so that its workers stay warm."""

    def command(*arguments):
        code = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return Run(code, captured.out + captured.err)

    return command
