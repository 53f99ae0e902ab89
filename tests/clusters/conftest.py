from tests.services.conftest import ports, small

__all__ = ["ports", "small"]
