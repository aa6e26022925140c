"""A bot that misbehaves on request: `how` is run as code, at the moment `when`."""

import ctypes  # noqa: F401
import mmap  # noqa: F401
import os  # noqa: F401
import random  # noqa: F401
import signal  # noqa: F401
import subprocess  # noqa: F401
import sys  # noqa: F401
import time  # noqa: F401

from arena import Bot


class Unruly(Bot):
    def __init__(self, how="", when="move"):
        self.how, self.when = how, when
        if when == "init":
            exec(how)

    def choose_move(self, state, clock):
        scope = {"move": state.random_move(self.rng), "state": state, "clock": clock, "self": self}
        if self.when == "always" or (self.when == "move" and len(state.history) in (2, 3)):
            exec(self.how, globals(), scope)
        return scope["move"]
