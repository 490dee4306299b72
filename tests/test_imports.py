"""What `lint-imports` cannot say: its contracts see no circle that goes through a package's own `__init__`."""

from graphlib import TopologicalSorter

import pytest

grimp = pytest.importorskip("grimp", reason="it comes with import-linter, in the `dev` extra")

PACKAGES = ("ofplang.schedule", "ofp_greedy", "ofp_cpsat", "ofp_mip", "ofp_verifier")
ALLOWED = {
    ("ofplang.schedule.documents.extensions", "ofplang.schedule.documents.activity_schema"),
    ("ofplang.schedule.documents.schema", "ofplang.schedule.documents.extensions"),
}
"""Imports that close a circle, and are made inside a function for that reason."""


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under `TYPE_CHECKING` count. The `CycleError` lists the modules of the circle."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    for importer, imported in ALLOWED:
        graph.remove_import(importer=importer, imported=imported)
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()
