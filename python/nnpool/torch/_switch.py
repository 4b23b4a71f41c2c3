"""Turns the bridge on and off, for the whole process."""

import threading
from typing import Any


class Tally:
    calls = 0


_taken = Tally()
_lock = threading.Lock()
_library: Any = None


class Switch:
    """What `enable` and `disable` return. A `with` block on it ends by undoing the change."""

    def __init__(self, on: bool) -> None:
        self._was_on = _turn(on)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        _turn(self._was_on)


def enable() -> Switch:
    """Routes PyTorch's CPU inference pooling to nnpool, from now on or for a `with` block."""
    return Switch(True)


def disable() -> Switch:
    """Gives pooling back to PyTorch, from now on or for a `with` block."""
    return Switch(False)


def is_enabled() -> bool:
    return _library is not None


def calls() -> int:
    """How many of PyTorch's calls nnpool has taken in this process."""
    return _taken.calls


def _turn(on: bool) -> bool:
    """Returns the state before."""
    global _library
    with _lock:
        was_on = is_enabled()
        if on and not was_on:
            from ._bridge import install

            _library = install(_taken)
        elif was_on and not on:
            _library._destroy()
            _library = None
    return was_on
