"""What the import contracts in pyproject.toml cannot check."""

import ast
import re
from graphlib import TopologicalSorter

import grimp
import pytest

from tests.install.project import ROOT, run

RULES, SERVICE = "tablewarden.rules", "tablewarden.service"
MODULE = ROOT / "foundry-module"

NAMES_RULESETS = {"demo", "storage/format1_records.py"}
"""The sample campaigns, and the first ledger format's records."""

SYSTEMS_OWN = re.compile(
    r"healing.surges?|details\.surges|own hero points|halfling.s luck|nova(.s)?.flux", re.IGNORECASE
)
"""Words of game systems that only look like the names of rulesets."""


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(RULES, SERVICE, cache_dir=None, exclude_type_checking_imports=True)


def test_the_rules_call_no_built_in_io():
    names = {
        node.func.id
        for path in ROOT.glob("rules/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }

    assert not names & {"open", "print", "input", "eval", "exec", "__import__"}


def test_no_modules_import_each_other(graph):
    """A package may gather its own modules, though they import from it."""
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    others = {
        module: {each for each in imported if not each.startswith(f"{module}.")}
        for module, imported in imports.items()
    }

    assert len(list(TopologicalSorter(others).static_order())) == len(imports)


def test_a_ruleset_is_named_outside_the_rules_only_where_listed(graph):
    names = [each.split(".")[-1].rstrip("s") for each in graph.find_children(f"{RULES}.rulesets")]
    named = re.compile(rf"(?<![a-z])({'|'.join(names)})s?(?![a-z(])", re.IGNORECASE)
    naming = {
        re.sub(r"^demo/.*", "demo", path.relative_to(root).as_posix())
        for root in (MODULE, ROOT / "service/tablewarden/service")
        for path in root.rglob("*.*")
        if path.name != "protocol.d.ts"  # Generated, with the examples in the rules' docstrings.
        if path.suffix != ".pyc" and named.search(SYSTEMS_OWN.sub("", path.read_text("utf-8")))
    }

    assert naming == NAMES_RULESETS


@pytest.mark.parametrize("folder", ["ui", "link"])
def test_the_panel_and_the_link_run_without_foundry(folder):
    """They type-check without Foundry's typings, so they use none of its globals."""
    options = "--allowJs --checkJs --noEmit --skipLibCheck --strict --target es2023 --module esnext"
    tsc = [ROOT / "node_modules/.bin/tsc", *options.split(), "--moduleResolution", "bundler"]
    files = [*MODULE.glob(f"{folder}/*.js")]
    read = run(*tsc, "--listFiles", "--typeRoots", MODULE / "no-types", *files, cwd=ROOT)

    assert set(re.findall(r"foundry-module/(\w+)/", read)) - {"vendor"} == {folder}
