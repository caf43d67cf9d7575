import pytest

from tests.tagger.examples import trained


@pytest.fixture(scope="session")
def tagger(tiny_model):
    """A pipeline that knows the toy phrases. Tests that change one train their own."""
    return trained(model=tiny_model())
