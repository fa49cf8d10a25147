"""A page from a template, a script and data.

Users' text reaches a page in two ways: through Jinja, which escapes it, and as JSON, which the
scripts only ever set as text. The page's policy lets no other script run and nothing be fetched.
"""

import base64
import gzip
import hashlib
import json
import math
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from orthocast.version import VERSION
from orthocast.wording import listing

DECIMALS = 4

_FOLDER = Path(__file__).parent
_SHARED_SCRIPTS = "plotting.min.js", "page.js", "figure.js", "search.js", "table.js", "parts.js"
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
)


def _signed(value: float, places: int = 2) -> str:
    return f"{value:+.{places}f}".replace("-", "−")


_TEMPLATES.filters |= {
    "count": "{:,}".format,
    "percent": lambda share: f"{share:.0%}".replace("-", "−"),
    "decimal": lambda value: f"{value:z.2f}".replace("-", "−"),
    "signed": _signed,
    "listing": listing,
    "capital": lambda text: text[:1].upper() + text[1:],
    "note": lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))),
}
_TEMPLATES.tests["finite"] = math.isfinite


def render(name: str, data: Mapping[str, Any], **context: Any) -> bytes:
    """templates/NAME.html is given `context`, and assets/NAME.js `data`, which may hold frames."""
    script, script_hash = _script(name)
    page = _TEMPLATES.get_template(f"{name}.html").render(
        context,
        version=VERSION,
        style=Markup(_asset("page.css")),
        script=script,
        script_hash=script_hash,
        data=Markup(_json(data).replace("<", "\\u003c")),
    )
    return page.encode(errors="replace")


def packed(**data: Any) -> str:
    """Compressed, for what the page needs only once it is searched or a row is opened."""
    content = _json(data).encode(errors="replace")
    return base64.b64encode(gzip.compress(content, compresslevel=3, mtime=0)).decode()


def _json(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return f'{{"columns":{_json(dict(pd.DataFrame(value, copy=False).items()))}}}'
    if isinstance(value, pd.Series):
        return _column(value)
    if isinstance(value, Mapping):
        members = (f"{json.dumps(key)}:{_json(each)}" for key, each in value.items())
        return f"{{{','.join(members)}}}"
    return json.dumps(value, allow_nan=False, separators=(",", ":"))


def _column(cells: "pd.Series[Any]") -> str:
    """A list or, for text that repeats, its `levels` and each cell's place among them."""
    if str(cells.name).endswith(("pvalue", "qvalue")):  # these need their exponents
        return f"[{','.join(f'{p:.3g}' for p in cells.tolist()).replace('nan', 'null')}]"
    if not pd.api.types.is_numeric_dtype(cells):
        codes, levels = cells.factorize()
        if 4 * len(levels) < len(cells):
            return _json({"levels": levels.tolist(), "codes": codes.tolist()})
    return cells.to_json(orient="records", double_precision=DECIMALS)


@cache
def _script(name: str) -> tuple[Markup, str]:
    files = *_SHARED_SCRIPTS, f"{name}.js"
    script = "\n".join([f"/*\n{_asset('plotting.LICENSE')}*/", *map(_asset, files)])
    return Markup(script), base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _asset(name: str) -> str:
    return (_FOLDER / "assets" / name).read_text(encoding="utf-8")
