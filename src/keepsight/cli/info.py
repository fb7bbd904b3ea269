"""`keepsight info`."""

import argparse
import os
import platform
import sys
from pathlib import Path
from typing import Any

import keepsight

_OTHER_LIBRARIES = ("llvmlite", "pillow", "matplotlib", "jinja2", "threadpoolctl")
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("info", help="print what a bug report needs", description="Print the set-up.")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from tabulate import tabulate

    from keepsight.evaluation import environment

    facts = environment.describe() | environment.library_versions(_OTHER_LIBRARIES)
    facts |= {name: "not installed" for name in ("pyFFTW", "numba", *_OTHER_LIBRARIES[1:]) if name not in facts}
    facts |= {
        "system": platform.platform(),
        "CPU": f"{facts['CPU']}, {environment.core_count()} cores",
        "OpenCV": _opencv(),
        "installed in": str(Path(keepsight.__file__).parent),
        "interpreter": sys.executable,
    }
    facts |= {
        key: value for key, value in os.environ.items() if key.startswith("KEEPSIGHT_") or key in _THREAD_VARIABLES
    }
    print(tabulate(facts.items(), tablefmt="plain", disable_numparse=True))
    return 0


def _opencv() -> str:
    from keepsight.io.opencv import installed_wheels, load_cv2

    try:
        cv2 = load_cv2()
    except ImportError as error:
        return str(error).partition(". ")[0]
    readers = ", ".join(dict.fromkeys(map(cv2.videoio_registry.getBackendName, cv2.videoio_registry.getBackends())))
    clash = "; several wheels are installed, and they break each other" if len(installed_wheels()) > 1 else ""
    return f"{cv2.__version__} ({readers}){clash}"
