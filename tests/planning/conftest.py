from tests.plugins.conftest import fresh_registry
