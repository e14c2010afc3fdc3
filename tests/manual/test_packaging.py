import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_conda_and_uv_ask_for_the_same_python_as_pip():
    wanted = PROJECT["requires-python"]
    assert f"  - python {wanted}\n" in (ROOT / "environment.yml").read_text("utf-8")
    assert f">={(ROOT / '.python-version').read_text('utf-8').strip()}" == wanted


def test_the_citation_and_the_changelog_are_of_this_version():
    assert f"\nversion: {PROJECT['version']}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert f"\n## {PROJECT['version']}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
