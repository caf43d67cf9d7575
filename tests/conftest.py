import functools

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A function from a family in `tiny_models.FAMILIES`, and a seed, to a model folder."""
    from tests.tiny_models import save_tiny_model

    @functools.cache
    def folder(family="roberta", seed=0):
        return save_tiny_model(family, tmp_path_factory.mktemp(family), seed)

    return folder
