"""Compiles the few loops that NumPy cannot express, each when it is first called."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_compiling = threading.Lock()


def kernel(function: Function) -> Function:
    """Have numba compile a function, which then runs without Python's lock.

    Its first call imports numba, and takes the machine code from numba's cache if it is there. A kernel
    checks no index, so its caller must. tests/linking/test_kernels.py has each one in plain NumPy.
    """
    compiled: list[Callable[..., Any]] = []

    @wraps(function)
    def call(*arguments: object) -> object:
        with _compiling:
            if not compiled:
                compiled.append(_compile(function))
        # numba would compile the function again for an array that is read-only, or has gaps.
        return compiled[0](
            *(
                np.require(one, None, ["C", "A", "W"]) if isinstance(one, np.ndarray) else one
                for one in arguments
            )
        )

    return cast(Function, call)


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    from numba import njit

    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    try:
        return cast(Callable[..., Any], njit(cache=True, **options)(function))
    except RuntimeError:
        # No folder can be written, as in a read-only container. Each process then compiles for itself.
        return cast(Callable[..., Any], njit(**options)(function))
