"""These are lists of callbacks."""

import inspect
import logging
from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")

_log = logging.getLogger("mobmind")


class Signal(Generic[P]):
    """Call it with a function, or use it as a decorator, to add a callback."""

    __slots__ = ("_callbacks",)

    def __init__(self) -> None:
        self._callbacks: tuple[Callable[P, object], ...] = ()

    def __call__(self, callback: Callable[P, object]) -> Callable[P, object]:
        if inspect.iscoroutinefunction(callback):
            raise TypeError("a callback cannot be async: start a task in it, or use events()")
        self._callbacks += (callback,)
        return callback

    def remove(self, callback: Callable[P, object]) -> None:
        self._callbacks = tuple(other for other in self._callbacks if other != callback)

    def emit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        """This logs what a callback raises, so that the rest of a batch is still applied."""
        for callback in self._callbacks:
            try:
                callback(*args, **kwargs)
            except Exception:
                _log.exception("a callback failed")
