import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from keepsight import kernels
from keepsight.kernels import fft


def run(code, **variables):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True)


def test_a_build_can_be_chosen():
    build = kernels.available()[-1]
    assert run("import keepsight.kernels as k; print(k.SIMD)", KEEPSIGHT_SIMD=build).stdout.strip() == build
    assert "KEEPSIGHT_SIMD=mmx does not run here" in run("import keepsight", KEEPSIGHT_SIMD="mmx").stderr


def test_unknown_cpu_features_leave_only_the_baseline(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy._core._multiarray_umath", None)
    assert set(kernels.available()) <= {"baseline"}


def test_importing_loads_nothing_heavy():
    heavy = "{'cv2', 'numba', 'matplotlib', 'scipy', 'pyfftw'}"
    assert run(f"import keepsight, sys; print({heavy} & set(sys.modules))").stdout.strip() == "set()"


def test_tracking_with_pyfftw_imports_no_more_than_it_needs_and_leaves_the_package_whole():
    pytest.importorskip("pyfftw")
    code = """
import sys, keepsight, keepsight.scenes
keepsight.Tracker().init(*next(keepsight.scenes.demo()))
print({'scipy', 'dask'} & set(sys.modules))
import pyfftw
print(pyfftw.interfaces.numpy_fft.fft([1.0, 1.0]).real.tolist(), pyfftw.pyfftw.FFTW is pyfftw.FFTW)
"""
    assert run(code, KEEPSIGHT_FFT="pyfftw").stdout.splitlines() == ["set()", "[2.0, 0.0] True"]


@pytest.mark.parametrize(("kind", "module"), [(fft.Transform, "scipy.fft"), (fft.PlannedTransform, "pyfftw")])
def test_both_fft_libraries_agree_with_numpy(monkeypatch, random, kind, module):
    library = pytest.importorskip(module)
    monkeypatch.setattr(fft, "load", lambda: library)
    transform, signal = kind(3, 16, 24), random.normal(size=(3, 16, 24))
    transform.signal[...] = signal
    assert_allclose(transform.forward(), np.fft.rfft2(signal), atol=1e-4)
    transform.spectrum[...] = np.fft.rfft2(2 * signal)
    assert transform.inverse() is transform.signal
    assert_allclose(transform.signal / (16 * 24), 2 * signal, atol=1e-5)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_tracking_does_not_depend_on_the_fft_library(preset):
    pytest.importorskip("pyfftw")
    code = f"""
import itertools, keepsight, keepsight.scenes
tracker, frames = keepsight.Tracker({preset!r}), keepsight.scenes.demo()
tracker.init(*next(frames))
for frame, _ in itertools.islice(frames, 30):
    result = tracker.update(frame)
    print(*result.box, 10 * result.confidence)
"""
    scipy, fftw = (np.array(run(code, KEEPSIGHT_FFT=name).stdout.split(), float) for name in ("scipy", "pyfftw"))
    assert scipy.size == 150
    assert_allclose(scipy, fftw, atol=0.5)  # rounding differs, and a changed histogram bin amplifies it
