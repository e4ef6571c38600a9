"""Starts a driver: drive.py FILE ARGUMENT..."""

import sys

if __name__ == "__main__":
    from trotter_driver.program import run

    sys.exit(run(sys.argv[1:]))
