"""Checks, from the #include lines, that dependencies point one way.

usage: check_layers.py [ROOT]

A module is x.c with x.h. Neither modules nor folders may depend on each other in a circle, and no
include may go against the order of LAYERS.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# Each may use those after it.
LAYERS = "src/cli src/run src/io src/reservoir src/flow src/case src/expr src/base solver".split()
INCLUDE_PATH = ("src", "solver/src", "solver/include")

Include = tuple[Path, Path]  # a file, and one that it includes
Graph = dict[Path, dict[Path, Include]]  # each edge keeps one include as its evidence


def includes(root: Path) -> Iterator[Include]:
    folders = [root / folder for folder in INCLUDE_PATH]
    for source in sorted(path for folder in folders for path in folder.rglob("*.[ch]")):
        for name in re.findall(r'(?m)^\s*#\s*include\s*["<](.+?)[">]', source.read_text()):
            places = ((folder / name).resolve() for folder in (source.parent, *folders))
            header = next((path for path in places if path.is_file()), None)
            if header and any(header.is_relative_to(folder) for folder in folders):
                yield source.relative_to(root), header.relative_to(root)


def layer(path: Path) -> int | None:
    return next((k for k, name in enumerate(LAYERS) if path.is_relative_to(name)), None)


def against_the_order(found: list[Include]) -> Iterator[str]:
    for source, header in found:
        user, used = layer(source), layer(header)
        if user is None or used is None:
            yield f"{source if user is None else header} is in none of the layers"
        elif used < user:
            yield f"{source} includes {header}, but {LAYERS[user]} lies below {LAYERS[used]}"


def branch(folder: Path, other: Path) -> Path:
    """The outermost folder round `folder` that does not hold `other`, or else `folder` itself."""
    outward = (folder, *folder.parents)
    return next((path for path in reversed(outward) if not other.is_relative_to(path)), folder)


def circles(kind: str, graph: Graph) -> Iterator[str]:
    """Cuts each circle that it finds, to find the next."""
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            circle: list[Path] = error.args[1][::-1]
        steps = [graph[user][used] for user, used in zip(circle, circle[1:], strict=False)]
        evidence = "".join(f"\n  {source} includes {header}" for source, header in steps)
        yield f"a circle of {kind}: {' -> '.join(map(str, circle))}{evidence}"
        del graph[circle[-2]][circle[-1]]


def faults(root: Path) -> list[str]:
    found = list(includes(root))
    if not found:
        return [f"there are no sources in {root}"]
    modules: Graph = defaultdict(dict)
    folders: Graph = defaultdict(dict)
    for source, header in found:
        for graph, user, used in (
            (modules, source.with_suffix(""), header.with_suffix("")),
            (folders, branch(source.parent, header.parent), branch(header.parent, source.parent)),
        ):
            if user != used:
                graph[user].setdefault(used, (source, header))
    return [*against_the_order(found), *circles("folders", folders), *circles("modules", modules)]


if __name__ == "__main__":
    project = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    sys.exit("\n".join(dict.fromkeys(faults(project.resolve()))) or None)
