"""Time PareLab beside its peers, and print the tables that docs/ quotes.

uv run --group bench benchmarks/run.py DATA [SUITE ...]

DATA is a folder with the public sets in large/, papers/ and clinical/; docs/performance.md lists them.
"""

import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version

SUITES = (
    "clinical",
    "checks",
    "simulation",
    "preparing",
    "validation",
    "solver",
    "hard",
    "reduction",
    "distil",
    "boundary",
    "learners",
    "tolerances",
    "papers",
    "files",
    "large",
    "large_accuracy",
    "exports",
    "features",
    "text",
    "visualize",
    "window",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("suites", nargs="*", metavar="suite", help=f"any of {', '.join(SUITES)}; by default all")
    arguments = parser.parse_args()
    os.environ["PARELAB_DATA"] = arguments.data
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {libraries}")
    for suite in arguments.suites or SUITES:
        print(f"\n## {suite}")
        import_module(suite).run()
