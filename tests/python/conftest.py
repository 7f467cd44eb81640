import functools

import pytest

import rsbflow


@pytest.fixture
def backend(request):
    return request.config.getoption("--backend")


@pytest.fixture
def simulate(backend):
    return functools.partial(rsbflow.Simulation, backend=backend)
