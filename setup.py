"""Compiles ext/kernels.pyx once per instruction set.

KEEPSIGHT_BUILDS=avx2,baseline limits the builds. KEEPSIGHT_CHECKED=1 turns on bounds checks and assertions.
"""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("KEEPSIGHT_CHECKED") == "1"

# Without the two -fno flags, square roots and conditional expressions keep a loop scalar. Neither changes a result.
GCC_FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing", "-Wno-unused-variable"]
BUILD_FLAGS = {
    "baseline": {"gcc": [], "msvc": []},
    "avx2": {"gcc": ["-mavx2", "-mfma"], "msvc": ["/arch:AVX2"]},
    "avx512": {"gcc": ["-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mfma"], "msvc": ["/arch:AVX512"]},
}


class BuildKernels(build_ext):
    def build_extension(self, ext):
        flags = BUILD_FLAGS[ext.name.rpartition("._")[2]]
        is_msvc = self.compiler.compiler_type == "msvc"
        ext.extra_compile_args = flags["msvc"] if is_msvc else GCC_FLAGS + flags["gcc"]
        super().build_extension(ext)


def builds():
    if chosen := os.environ.get("KEEPSIGHT_BUILDS"):
        return chosen.split(",")
    return list(BUILD_FLAGS) if sysconfig.get_platform().endswith(("x86_64", "amd64")) else ["baseline"]


def extension(build):
    macros = [("CYTHON_CCOMPLEX", "0")] + ([] if CHECKED else [("CYTHON_WITHOUT_ASSERTIONS", "1")])
    sources = [str(path) for path in Path("ext").glob("*.pyx")]
    return Extension(f"keepsight.kernels._{build}", [f"ext/_{build}.pyx"], define_macros=macros, depends=sources)


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=cythonize(
        [extension(build) for build in builds()],
        build_dir="build/checked" if CHECKED else "build/release",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
)
