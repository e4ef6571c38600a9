"""Drives the engine from Python, with the interface of Pig's embedded Jython."""
