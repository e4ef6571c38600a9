"""Where drivers look for Pig's classes."""

from trotter_driver.engine import PigError
from trotter_driver.pig import BoundScript, Pig

__all__ = ["BoundScript", "Pig", "PigError"]
