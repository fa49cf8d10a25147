"""Reading and working a report's tables, as its user does."""

import io
import re

import pandas as pd

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
FORMULA = "=1+1"


def column(table, title):
    titles = table.locator("th").all_inner_texts()
    return table.locator(f"td:nth-child({titles.index(title) + 1})").all_inner_texts()


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def numbers(table, title):
    return [number(text) for text in column(table, title)]


def sort_by(table, title):
    table.get_by_role("button", name=re.compile(f"^{title}(\\s[↑↓])?$")).click()


def search(table, query):
    """Returns what the table says of the names that it lacks."""
    table.get_by_role("searchbox").fill(query)
    table.get_by_role("status").filter(has_text=f"Search: {query}").wait_for()
    return table.locator(".missing p").all_inner_texts()


def saved_table(save, table):
    content = save(table.get_by_role("button", name="Save table"))
    return pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values="")


def words(page, place="main"):
    return " ".join(page.inner_text(place).split())


def assert_is_drawn(page, sections):
    """Every figure is there and has a name, nothing is garbled, and a phone holds it."""
    ids = page.locator("section").evaluate_all("all => all.map(each => each.id)")
    assert ids == [*sections.split(), "provenance"]
    drawn = page.locator("figure svg[role=img][aria-label], figure .empty")
    assert page.locator("figure").count() == drawn.count()
    assert not re.search(r"\b(NaN|nan|inf|undefined|null)\b", words(page))
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
