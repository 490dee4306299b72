from tests.plugins.conftest import fresh_registry  # noqa: F401
