"""Compiles ext/kernels.pyx once per instruction set. docs/install.md lists the KEEPSIGHT_* variables read here."""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PLATFORM = sysconfig.get_platform()
CHECKED = os.environ.get("KEEPSIGHT_CHECKED") == "1"
# Only wheels can use it: in a source folder, a file built earlier for one Python would be imported in its place.
STABLE_ABI = (
    "bdist_wheel" in sys.argv
    and os.environ.get("KEEPSIGHT_STABLE_ABI") == "1"
    and sys.version_info >= (3, 11)
    and not sysconfig.get_config_var("Py_GIL_DISABLED")
)
# A folder for each kind of build, because setuptools reuses any file that is newer than its sources.
BUILD_FOLDER = f"build/{'checked' if CHECKED else 'release'}{'-abi3' if STABLE_ABI else ''}"

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,  # plain built-in functions are quicker to call, and cProfile lists them
}
BUILD_FLAGS = {
    "baseline": {"gcc": [], "msvc": []},
    "avx2": {"gcc": ["-mavx2", "-mfma"], "msvc": ["/arch:AVX2"]},
    "avx512": {"gcc": ["-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mfma"], "msvc": ["/arch:AVX512"]},
}


def gcc_flags():
    """For compiling only. Given to the linker, the unsafe-math flag would change the whole process's arithmetic."""
    # Without the two -fno flags, square roots and conditional expressions keep a loop scalar. Neither changes a result.
    flags = ["-O3", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing"]
    flags += ["-Wno-unused-variable", "-Wno-maybe-uninitialized"]  # both come from Cython's own code
    if "CFLAGS" not in os.environ:
        flags += ["-g0"]  # Python's own flags ask for debugging information, which is most of a module's size
    # 32-bit Raspberry Pi OS runs on a 64-bit kernel, and then calls itself aarch64.
    if PLATFORM.endswith(("armv7l", "armv8l")) or (PLATFORM.endswith("aarch64") and sys.maxsize < 2**32):
        # This NEON flushes denormals to zero, which GCC counts as unsafe. The rest of that licence is taken back.
        flags += ["-march=armv7-a", "-mfpu=neon", "-funsafe-math-optimizations"]
        flags += ["-fno-associative-math", "-fno-reciprocal-math", "-fsigned-zeros"]
    if PLATFORM.startswith(("win-amd64", "mingw_x86_64")):
        flags += ["-Wa,-muse-unaligned-vector-move"]  # GCC does not align the Windows stack for AVX
    return flags


class BuildKernels(build_ext):
    def build_extensions(self):
        is_msvc = self.compiler.compiler_type == "msvc"
        for ext in self.extensions:
            flags = BUILD_FLAGS[ext.name.rpartition("._")[2]]
            ext.extra_compile_args = flags["msvc"] if is_msvc else gcc_flags() + flags["gcc"]
            ext.define_macros.append(("KEEPSIGHT_PREFETCH", "(void)" if is_msvc else "__builtin_prefetch"))
            ext.sources = cythonize(ext, build_dir=BUILD_FOLDER, compiler_directives=DIRECTIVES)[0].sources
        self.parallel = not is_msvc  # setuptools sets MSVC up on first use, which threads would race to do
        super().build_extensions()

    def copy_extensions_to_source(self):
        self.force = True  # the file in place may be newer, yet of another kind of build
        super().copy_extensions_to_source()


def builds():
    if chosen := os.environ.get("KEEPSIGHT_BUILDS"):
        if unknown := set(chosen.split(",")) - set(BUILD_FLAGS):
            sys.exit(f"KEEPSIGHT_BUILDS names {', '.join(sorted(unknown))}; choose from {', '.join(BUILD_FLAGS)}")
        return chosen.split(",")
    return list(BUILD_FLAGS) if "x86_64" in PLATFORM or PLATFORM.endswith("amd64") else ["baseline"]


def extension(build):
    macros = [("CYTHON_CCOMPLEX", "0")]  # MSVC has no C99 complex numbers
    if not CHECKED:
        macros.append(("CYTHON_WITHOUT_ASSERTIONS", "1"))
    if STABLE_ABI:
        macros.append(("Py_LIMITED_API", "0x030B0000"))
    return Extension(
        f"keepsight.kernels._{build}",
        [f"ext/_{build}.pyx"],
        define_macros=macros,
        depends=["setup.py", *sorted(path.as_posix() for path in Path("ext").glob("*.pyx"))],
        py_limited_api=STABLE_ABI,
    )


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=[extension(build) for build in builds()],
    options={"build": {"build_base": BUILD_FOLDER}, "bdist_wheel": {"py_limited_api": "cp311"} if STABLE_ABI else {}},
)
