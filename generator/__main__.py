"""Runs as `python -m generator`, or by this file's path from any folder."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parent.parent)
    from generator.cli import main

    sys.exit(main())
