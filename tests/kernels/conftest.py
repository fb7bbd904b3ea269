import numpy as np
import pytest

from keepsight import kernels


@pytest.fixture(params=kernels.available(), scope="session")
def native(request):
    """Each build of the kernels that this CPU runs."""
    return kernels.load(request.param)


@pytest.fixture
def random():
    return np.random.default_rng(7)
