"""Every benchmark, or those named: `uv run --group benchmarks tests/benchmarks/all.py [NAME...]`."""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "kernels",
    "whole",
    "learning",
    "labelling",
    "pages",
    "streaming",
    "finding",
    "finding_more",
    "ordinary_files",
    "scale",
    "accuracy",
)

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run(
        [
            sys.executable,
            "-W",
            "ignore",
            Path(__file__).with_name(f"{name}.py"),
            *["--peer"] * (name == "accuracy"),
        ],
        check=False,
    )
