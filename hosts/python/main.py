"""Starts a worker. All else is imported, so that Python keeps it compiled."""

import sys

if __name__ == "__main__":
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    from trotter_host import worker

    sys.dont_write_bytecode = writes_none
    worker.serve()
