"""Every case text and Python example in the manual works."""

import re
import subprocess
import sys

import pytest

from harness import CONFIGS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# A part of a case goes into this one, in place of the sections that it gives.
SURROUNDINGS = {
    "parameters": "{ alpha = 5; }",
    "grid": "{ x = { range = (-1, 3); cells = 160; }; y = { range = (-1, 1); cells = 80; }; }",
    "fluid": "{ kinematic_viscosity = 0.01; }",
    "boundary": """{ left = { type = "inflow"; u = 1; }; right = { type = "outflow"; };
                     bottom = { type = "wall"; }; top = { type = "wall"; }; }""",
    "time": "{ end = 10; }",
}


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{k}")
        for page in PAGES
        for k, (label, text) in enumerate(
            re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text())
        )
        if label == language
    ]


@pytest.mark.parametrize("text", blocks("libconfig"))
def test_a_case_text_runs(run, text):
    run.write(blocks("text")[0].values[0], "mine.dat")
    run.write(blocks("csv")[0].values[0], "frame.csv")
    run.write("step,time,level,rate\n1,0,2,3\n", "log.csv")
    given = re.findall(r"(?m)^(\w+) *=", text)
    run.write("1,2\n3,4\n", "map.csv")
    given += list(SURROUNDINGS) if "reservoir" in given else []
    rest = "".join(f"{key} = {value};\n" for key, value in SURROUNDINGS.items() if key not in given)
    assert run(rest + text, "time.steps=1").summary["steps"] == 1


def test_no_case_text_escapes_that_for_want_of_its_label():
    assert [block.id for block in blocks("") if re.search(r"= .*;", block.values[0])] == []


def test_the_manual_names_every_setting_that_the_readers_know():
    sources = "".join(path.read_text() for path in (ROOT / "src" / "case").glob("*.c"))
    known = set(re.findall(r'(?:member\(|required\(reader, )\w+, "(\w+)"', sources))
    manual = "".join(
        (ROOT / "docs" / page).read_text() for page in ("case-file.md", "output.md", "reservoir.md")
    )
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`|\n## .*", manual))))
    assert len(known) > 60
    assert known - named == {"flux"}  # it is known only to be refused


def test_each_page_and_picture_that_the_manual_links_to_exists():
    paths = [
        page.parent / name
        for page in PAGES
        for name in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    ]
    assert paths
    assert [path for path in paths if not path.exists()] == []


# tests/python runs those that use the package.
@pytest.mark.parametrize("text", [b for b in blocks("python") if "rsbflow" not in b.values[0]])
def test_a_python_example_runs(run, text):
    run(CONFIGS / "cavity.cfg", "time.steps=1", output="output/cavity")
    assert subprocess.check_output([sys.executable, "-c", text], cwd=run.folder).strip()
