"""Translates the PTX that nvcc kept for one architecture to C for the simulator."""

import argparse
import re
import sys
from pathlib import Path

from cubin import register_counts
from emit import emit
from parse import parse
from syntax import UnknownError


def find_kept(folder: Path, architecture: int) -> tuple[Path, Path]:
    """The PTX and its cubin, whose names depend on which other architectures were built."""
    for ptx in folder.glob("*.ptx"):
        if re.search(rf"^\.target sm_{architecture}\b", ptx.read_text(), re.MULTILINE):
            for cubin in folder.glob(f"{ptx.stem}.*cubin"):
                return ptx, cubin
    sys.exit(f"{folder} has no PTX and cubin for sm_{architecture}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what nvcc --keep left of one .cu file")
    parser.add_argument("architecture", type=int, help="such as 90")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    ptx, cubin = find_kept(arguments.folder, arguments.architecture)
    try:
        lines = list(emit(parse(ptx.read_text()), str(ptx), register_counts(cubin.read_bytes())))
    except UnknownError as error:
        sys.exit(f"{ptx}:{error.line}: error: {error}")
    arguments.output.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
