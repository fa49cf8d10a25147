"""A table that shows its report in a notebook."""

import html
import weakref
from collections.abc import Callable
from functools import cache

import pandas as pd

_FRAME = (
    '<iframe title="Orthocast report" sandbox="allow-scripts allow-downloads allow-popups '
    'allow-modals" style="width: 100%; height: 800px; border: 0" srcdoc="{}"></iframe>'
)


def show_report(table: pd.DataFrame, page: Callable[[], bytes]) -> None:
    """Only this object has the method, so its slices, copies and pickles are plain tables."""
    shown, shape, page = weakref.ref(table), table.shape, cache(page)

    def as_html() -> str | None:
        if (now := shown()) is not None and now.shape != shape:  # it was changed in place
            return pd.DataFrame._repr_html_(now)  # type: ignore[attr-defined,no-any-return]
        return _FRAME.format(html.escape(page().decode(), quote=False).replace('"', "&quot;"))

    vars(table)["_repr_html_"] = as_html
