"""pytest-benchmark cases: `pytest bench`."""

import functools
import inspect

import pytest

from bench.kernel_cases import cases
from keepsight import kernels

KERNELS = [name for name, value in vars(kernels.native).items() if inspect.isroutine(value) and name[0] != "_"]
cases_of = functools.cache(lambda build: cases(kernels.load(build)))


@pytest.mark.parametrize("build", kernels.available())
@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel(benchmark, kernel, build):
    benchmark.group = kernel
    benchmark(cases_of(build)[kernel].call)
