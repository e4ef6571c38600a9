"""Runs Python functions for the engine. hosts/README.md describes the protocol."""
