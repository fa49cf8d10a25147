"""The artifacts last used, unpacked, within a budget of memory."""

import dataclasses
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd


class Cache:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._held: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()
        self._loading: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self.used = 0

    def get(self, key: str, load: Callable[[], Any]) -> Any:
        with self._lock:
            loading = self._loading.setdefault(key, threading.Lock())
        with loading:  # a crowd loads a new model once
            with self._lock:
                if key in self._held:
                    self._held.move_to_end(key)
                    return self._held[key][0]
            value = load()
            if (size := _bytes_in(value)) <= self._budget:
                with self._lock:
                    self._held[key] = value, size
                    self.used += size
                    while self.used > self._budget:
                        self.used -= self._held.popitem(last=False)[1][1]
            return value

    def size_of(self, key: str) -> int:
        """0 if it is not held."""
        return self._held.get(key, (None, 0))[1]


def _bytes_in(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, pd.DataFrame):
        parts: list[Any] = [value.index, *(column for _, column in value.items())]
        return sum(
            each.memory_usage(deep=True) if each.dtype == object else each.nbytes for each in parts
        )
    if dataclasses.is_dataclass(value):
        return sum(_bytes_in(getattr(value, field.name)) for field in dataclasses.fields(value))
    if isinstance(value, dict | tuple | list):
        return sum(map(_bytes_in, value.items() if isinstance(value, dict) else value))
    return sys.getsizeof(value)
