"""No files import each other in a circle, not even inside functions or under TYPE_CHECKING."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def import_graph(package):
    files = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in package.rglob("*.py")
    }
    graph = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                wanted = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in files else node.module for name in wanted}
    return {module: needs & files.keys() for module, needs in graph.items()}


def circle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return " imports ".join(reversed(error.args[1]))
    return None


def test_no_files_import_each_other():
    graph = import_graph(ROOT / "dstui")
    assert "dstui.app.shell" in graph["dstui.app.launch"]
    assert circle_in(graph) is None


def test_only_the_launcher_imports_the_shell():
    graph = import_graph(ROOT / "dstui")
    top = {"dstui.app.shell", "dstui.app.switchboard"}
    assert {name for name in graph if top & graph[name]} == {"dstui.app.launch", "dstui.app.shell"}


@pytest.mark.parametrize(
    "back", ["def f():\n  import p.a", "if TYPE_CHECKING:\n  from p.a import A", "from p import a"]
)
def test_a_hidden_circle_is_found(tmp_path, back):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/a.py").write_text("from p.b import B")
    (tmp_path / "p/b.py").write_text(back)
    assert "p.b imports p.a" in circle_in(import_graph(tmp_path / "p"))
