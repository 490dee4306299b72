import sys

import pytest

from ofplang.schedule import installed_planners
from tests.cli.conftest import ofp  # noqa: F401


@pytest.fixture(autouse=True)
def fresh_registry():
    installed_planners.cache_clear()
    yield
    installed_planners.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out the package `acme-plugin` as an installer would."""

    def lay_out(source, group="ofplang.schedule"):
        info = tmp_path / "site" / "acme_plugin-2.1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-plugin\nVersion: 2.1\n")
        (info / "entry_points.txt").write_text(f"[{group}]\nacme = acme_plugin\n")
        (info.parent / "acme_plugin.py").write_text(source)
        monkeypatch.syspath_prepend(info.parent)

    yield lay_out
    sys.modules.pop("acme_plugin", None)
