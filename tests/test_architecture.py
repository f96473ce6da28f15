"""Imports go one way, the rules are pure, and only the rules know a ruleset."""

import ast
import re
import sys
from collections import defaultdict
from graphlib import TopologicalSorter

import grimp
import pytest

from tests.install.project import ROOT, run

RULES, SERVICE = "tablewarden.rules", "tablewarden.service"
MODULE = ROOT / "foundry-module"

LAYERS = {
    RULES: """
        rulesets
        scenario offers agenda retention
        engine
        common
        core price_list
        display refusals sight
        values words
    """,
    SERVICE: """
        __main__
        cli
        web demo client logs
        link.connection
        link.questions link.revocation
        service bundle
        link address assets
        foundry review tickets
        table views
        chores
        storage
        systems
        protocol
    """,
}
"""From the top down. A part imports only from the lines below its own, and none is left out."""

NAMES_RULESETS = {
    "demo",
    "systems/dnd4e_cards.py",
    "systems/trinity.py",
    "systems/trinity_cards.py",
}
"""The sample campaigns, and the game systems whose sheets or cards feed one ruleset."""

SYSTEMS_OWN = re.compile(
    r"healing.surges?|details\.surges|own hero points|halfling.s luck", re.IGNORECASE
)
"""Words of game systems that only look like the names of rulesets."""

PURE = {
    *("collections", "contextlib", "csv", "dataclasses", "difflib", "enum", "functools"),
    *("itertools", "math", "operator", "pydantic", "re", "tomllib", "typing"),
}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(RULES, SERVICE, include_external_packages=True, cache_dir=None)


@pytest.fixture(scope="module")
def imports(graph):
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def outside_imports(imports, package):
    return {
        (module, imported)
        for module in imports
        for imported in imports[module]
        if module.startswith(package) and not imported.startswith(package)
    }


def test_the_rules_import_no_service_io_clock_or_chance(imports):
    impure = {pair for pair in outside_imports(imports, RULES) if pair[1] not in PURE}

    assert impure == {(f"{RULES}.scenario", "random")}  # Seeded, for dice a scenario leaves open.


def test_the_rules_call_no_built_in_io():
    names = {
        node.func.id
        for path in ROOT.glob("rules/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }

    assert not names & {"open", "print", "input", "eval", "exec", "__import__"}


@pytest.mark.parametrize("package", LAYERS)
def test_layers_go_one_way(imports, package):
    depth = {
        f"{package}.{part}": number
        for number, line in enumerate(LAYERS[package].splitlines())
        for part in line.split()
    }

    def part_of(module):
        holders = [part for part in depth if f"{module}.".startswith(f"{part}.")]
        return max(holders, key=len, default=module)

    parts = {module: part_of(module) for module in imports if module.startswith(f"{package}.")}
    assert set(parts.values()) == depth.keys(), "Every part needs its place in LAYERS."

    depth[package], parts[package] = 0, package  # It gathers its parts, so none may import it.
    upward = [
        (module, imported)
        for module, part in parts.items()
        for imported in imports[module] & parts.keys()
        if parts[imported] != part and depth[parts[imported]] <= depth[part]
    ]
    assert upward == []


def test_no_modules_import_each_other(imports):
    """A package may gather its own modules, though they import from it."""
    others = {
        module: {each for each in imported if not each.startswith(f"{module}.")}
        for module, imported in imports.items()
    }

    assert len(list(TopologicalSorter(others).static_order())) == len(imports)


def test_a_ruleset_stands_alone(imports):
    def ruleset(module):
        found = re.match(rf"{RULES}\.rulesets\.(\w+)", module)
        return found and found[1]

    users = defaultdict(set)
    for module in imports:
        for name in set(map(ruleset, imports[module])) - {None, ruleset(module)}:
            users[name].add(module)

    assert len(users) >= 6
    assert set().union(*users.values()) == {f"{RULES}.rulesets"}


def test_a_ruleset_is_named_outside_the_rules_only_where_listed(graph):
    names = [each.split(".")[-1].rstrip("s") for each in graph.find_children(f"{RULES}.rulesets")]
    named = re.compile(rf"(?<![a-z])({'|'.join(names)})s?(?![a-z(])", re.IGNORECASE)
    naming = {
        re.sub(r"^demo/.*", "demo", path.relative_to(root).as_posix())
        for root in (MODULE, ROOT / "service/tablewarden/service")
        for path in root.rglob("*.*")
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


def test_serving_loads_nothing_that_only_other_commands_need():
    loaded = f"import sys, {SERVICE}.cli.serve; print(*sys.modules)"

    assert not {"websockets", "jinja2"} & set(run(sys.executable, "-c", loaded).split())
