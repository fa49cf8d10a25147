"""Which columns of a result table hold the change and the tests of one comparison."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from orthocast.errors import InputError
from orthocast.formats.cells import is_number, key, numbered
from orthocast.formats.choices import ask
from orthocast.formats.grid import Grid
from orthocast.formats.headers import AMBIGUOUS, Header, parse_headers, words
from orthocast.wording import listing

ROLES = ("log2fc", "fold_change", "stat", "pvalue", "qvalue")
TESTS = ("stat", "pvalue", "qvalue")
_CHANGES = ("log2fc", "fold_change", "coefficient")
_NATURAL_LOGS = ({"avgexpr", "auc", "logfc"}, {"logfcintercept"})  # presto's tables, and NEBULA's
_GALAXY = ["GeneID", "Base mean", "log2(FC)", "StdErr", "Wald-Stats", "P-value", "P-adj"]


@dataclass(frozen=True)
class Roles:
    """`used` has the column of the "change", of each test, of "se" and of "mean_expression"."""

    used: dict[str, Header]
    comparisons: list[Header]  # a column for each of those that stand side by side
    chosen: int  # among `comparisons`
    borrowed: list[str]  # tests that do not say which of several comparisons they belong to

    def own_column(self, grid: Grid, column: int) -> int:
        """Comparisons that are sorted differently have a column of genes each."""
        if len(self.comparisons) < 2:
            return column
        names = "|".join(sorted((c.comparison for c in self.comparisons), key=len, reverse=True))
        stems = [re.sub(rf"\b(?:{names}|\d+$)\b| ", "", words(name)) for name in grid.header]
        same = [i for i, stem in enumerate(stems) if stem == stems[column]]
        return same[self.chosen] if len(same) == len(self.comparisons) else column


def with_galaxy_header(grid: Grid) -> Grid:
    """Galaxy's DESeq2 writes no header. Its fifth column is its third over its fourth."""
    if any(grid.header) or len(grid.header) < len(_GALAXY):
        return grid
    cells = pd.DataFrame(grid.preview).iloc[:, 2:7].replace({",": ".", "−": "-"}, regex=True)
    change, error, stat, p, _ = (pd.to_numeric(cells[i], errors="coerce") for i in cells)
    agrees = (change * stat).dropna() >= 0  # shrinkage spoils the ratio, but keeps its sign
    if agrees.mean() > 0.9 and error.min() >= 0 and 0 <= p.min() < 1 >= p.max() and stat.min() < 0:
        note = "Read the columns, which have no header, as those of DESeq2 in Galaxy."
        header = _GALAXY + grid.header[len(_GALAXY) :]
        grid.notes.append(note)
        return replace(grid, header=header)
    return grid


def find_roles(grid: Grid, chosen: Mapping[str, str]) -> Roles | None:
    """None if `grid` is a matrix. A role that is `chosen` as "none" gets no column."""
    refused = {role for role in ROLES if chosen.get(role, "").lower() == "none"}
    refused |= set(_CHANGES) if refused & set(_CHANGES) else set()
    parsed = _parsed(grid)
    named = [
        _named(grid, parsed, role, chosen[role])
        for role in ROLES
        if role in chosen.keys() - refused
    ]
    taken = {header.position for header in named}
    given = {"change" if h.role in _CHANGES else h.role: h for h in named}
    if not len(named) == len(taken) == len(given):
        raise InputError(
            "BAD_COLUMNS", "`columns` gives one column two roles, or names two changes."
        )
    known = _credible(grid, [h for h in parsed if h.position not in taken], named)
    if not named and not _is_table(grid, known):
        return None
    usable = [h for h in known if h.role not in refused]
    comparisons = _comparisons(usable, given)
    if not comparisons:
        raise no_direction(grid.name)
    lead = _choose(grid, comparisons, given, chosen.get("comparison"))
    used = {"stat" if lead.role == "stat" else "change": lead} | given
    own = {
        role: _best(usable, role, _name_in(usable, role, lead, comparisons))
        for role in (*TESTS, "se", "mean_expression")
    }
    # An unlabelled test that stands after a rival change, which has none, may be the rival's.
    tested = {h.comparison for h in usable if h.role in TESTS}
    untested = [h for h in comparisons if h > lead and h.comparison not in tested]
    used = {
        role: header
        for role, header in own.items()
        if header and (header.comparison or not any(rival < header for rival in untested))
    } | used
    others = {}
    if not used.keys() & {"pvalue", "qvalue"}:
        for role in TESTS:
            if role not in used and (header := _sole(grid, usable, role, lead, len(comparisons))):
                others[role] = header
    borrowed = list(others) if len(comparisons) > 1 else []
    return Roles(used | others, comparisons, comparisons.index(lead), borrowed)


def result_columns(grid: Grid) -> set[int]:
    """Among the samples of a matrix. With no test, they may be samples' ratios to a reference."""
    known = _credible(grid, _parsed(grid), ())
    is_tested = any(h.measure in ("pvalue", "qvalue") for h in known)
    return {header.position for header in known} if is_tested else set()


def no_direction(name: str) -> InputError:
    return InputError(
        "NO_DIRECTION",
        f"{name} has no direction: no fold change or signed statistic says which genes go up. "
        "Export a test of two groups (in sleuth, the Wald test), or name the column with "
        "`columns=log2fc=HEADER` or `columns=fold_change=HEADER`.",
    )


def _parsed(grid: Grid) -> list[Header]:
    names = numbered([re.sub(r"\.\.\.\d+$", "", name) for name in grid.header])  # as readr numbers
    if {"b", "seb"} <= set(grid.keys):  # sleuth's Wald test; limma's B is something else
        names[grid.keys.index("b")] = "ln fold change"
    if {"aveexpr", "f"} <= set(grid.keys):  # limma's F names its changes by their contrasts alone
        for i in range(grid.keys.index("aveexpr")):
            if not grid.holds_text(i) and not all(map(str.isdecimal, grid.examples(i))):
                names[i] = f"logFC {names[i]}"
    is_natural = any(keys <= set(grid.keys) for keys in _NATURAL_LOGS)
    headers = parse_headers(names)
    if groups := _unlikely_groups(grid, headers):
        headers = parse_headers(names, groups)
    return [
        header._replace(measure="ln") if is_natural and header.measure == "log2" else header
        for header in headers
        if header.is_bare
        or not grid.holds_text(header.position)
        or any(map(is_number, grid.examples(header.position)))
    ]


def _unlikely_groups(grid: Grid, parsed: Sequence[Header]) -> set[str]:
    """RAW, MAP and BH are methods, but also a cell line, a bacterium and anyone's initials."""
    changes = [h for h in parsed if h.role in _CHANGES and not h.is_absolute]
    tests, groups = [h for h in parsed if h.role == "pvalue"], set[str]()
    if len(changes) > 1 or not any(h.is_bare for h in tests):
        groups |= {"bh"} & {word for h in changes for word in h.comparison.split()}
    if len(tests) > 1:  # shrinking a change gives it no new test
        groups |= {"map"} & {word for h in tests for word in h.method}
    firsts: dict[tuple[str, str], Header] = {}
    for one in changes:
        other = firsts.setdefault((one.role, one.comparison), one)
        if other is not one and (doubtful := {"raw", "map"} & {*one.method, *other.method}):
            # Estimates of one change, shrunken or not, go the same way.
            first, second = (_directions(grid, each) for each in (one, other))
            groups |= doubtful if (first * second < 0).mean() > 0.02 else set()
    return groups


def _directions(grid: Grid, change: Header) -> "pd.Series[float]":
    """Of the first rows: negative where a gene goes down."""
    values = _numbers([row[change.position] for row in grid.preview])
    return values - (change.role == "fold_change" and values.min() >= 0)


def _numbers(cells: list[str]) -> "pd.Series[float]":
    plain = pd.Series(cells, dtype="str").replace({",": ".", "−": "-"}, regex=True)
    return pd.to_numeric(plain, errors="coerce")


def _named(grid: Grid, parsed: Sequence[Header], role: str, name: str) -> Header:
    """What the header itself says still counts: its comparison, and the base of a logarithm."""
    position = grid.position(name)
    plain = Header(position, role, role, words(name), (), -1)
    header = next((h for h in parsed if h.position == position), plain)
    if header.role == role != "fold_change" or (role, header.role) == ("log2fc", "fold_change"):
        return header
    return plain._replace(comparison=header.comparison, method=header.method)


def _credible(grid: Grid, parsed: Sequence[Header], named: Sequence[Header]) -> list[Header]:
    """Leave out the samples and annotation that only sound like results."""

    def holds_probabilities(header: Header) -> bool:
        return not (_numbers(grid.examples(header.position)).abs() > 1).any()

    parsed = [
        h
        for h in parsed
        if h.role not in ("pvalue", "qvalue") or h.is_bare or h.is_logged or holds_probabilities(h)
    ]
    sure = {h.comparison for h in (*parsed, *named) if h.measure not in AMBIGUOUS}
    leading = ("fc", "t") if sure else ("fc",)
    sure |= {h.comparison for h in parsed if h.measure in leading} & {
        h.comparison for h in parsed if h.measure in ("p", "q")
    }

    def is_result(header: Header) -> bool:
        if header.measure not in AMBIGUOUS:
            return True
        if header.is_bare and header.measure in ("fc", "t", "effect", "p", "q"):
            return True
        if header.measure == "p" and "" in sure and sum(h.role == "pvalue" for h in parsed) == 1:
            return True
        is_mean = header.role not in _CHANGES and {"avg", "mean"} & {*header.method}  # of group T
        return header.comparison in sure and not is_mean

    return [*filter(is_result, parsed), *named]


def _is_table(grid: Grid, known: Sequence[Header]) -> bool:
    results = [h for h in known if h.role in (*_CHANGES, *TESTS)]
    if len(grid.header) > 4 and all(h.is_bare and len(grid.keys[h.position]) < 3 for h in results):
        return False  # samples called P, T or FC
    if any(h.role in (*_CHANGES, "stat") or h.is_bare for h in results):
        return True
    # A matrix may carry a test of its own, and a ranking may be a signed logarithm of p.
    numbers = sum(not grid.holds_text(i) for i in range(len(grid.header)))
    return any(not h.is_logged for h in results) and numbers < len(results) + 4


def _comparisons(known: Sequence[Header], given: Mapping[str, Header]) -> list[Header]:
    """The best column of each comparison, in the most direct role that the table has."""
    roles = [role for role in (*_CHANGES, "stat") if any(h.role == role for h in known)]
    tested = {h.comparison for h in known if h.role in ("pvalue", "qvalue")}
    best: dict[str, Header | None] = {}
    for role in roles:
        names = {h.comparison for h in known if h.role == role}
        if best:  # a less direct column repeats a comparison, unless each has its own test
            names &= tested - best.keys() if tested & best.keys() else set()
        best |= {name: _best(known, role, name) for name in names}
    if lead := given.get("change") or (given.get("stat") if roles[:1] == ["stat"] else None):
        best[lead.comparison] = lead
    return sorted(filter(None, best.values()))


def _best(known: Sequence[Header], role: str, comparison: str) -> Header | None:
    fitting = [h for h in known if (h.role, h.comparison) == (role, comparison)]
    return min(fitting, key=lambda h: (h.is_absolute, h.merit, len(h.method)), default=None)


def _name_in(
    known: Sequence[Header], role: str, lead: Header, comparisons: Sequence[Header]
) -> str:
    """What the columns of `role` call the comparison: `KO_p` goes with `logFC_KO_vs_WT`."""

    def distinctive(headers: Sequence[Header]) -> dict[str, tuple[str, ...]]:
        parts = {header.comparison: header.comparison.split() for header in headers}
        common = {w for each in parts.values() for w in each if all(w in o for o in parts.values())}
        return {name: tuple(w for w in each if w not in common) for name, each in parts.items()}

    own = distinctive(comparisons)[lead.comparison]
    theirs = distinctive([header for header in known if header.role == role])
    if lead.comparison in theirs or not own:
        return lead.comparison
    return next((name for name, parts in theirs.items() if parts == own), lead.comparison)


def _choose(
    grid: Grid, comparisons: Sequence[Header], given: Mapping[str, Header], wanted: str | None
) -> Header:
    if named := [header for header in comparisons if header in given.values()]:
        return named[0]
    names = {h.comparison for h in given.values()} if wanted is None else {words(wanted)}
    fitting = (
        [h for h in comparisons if h.comparison in names]
        or [h for h in comparisons if key(h.comparison) in map(key, names)]
        or comparisons
    )
    if len(fitting) == 1:
        return fitting[0]
    headers = [grid.header[h.position] for h in comparisons]
    is_change = comparisons[0].role != "stat"
    role = comparisons[0].role.replace("coefficient", "log2fc")
    reason, what = (
        ("SEVERAL_FOLD_CHANGES", "fold-change") if is_change else ("SEVERAL_COLUMNS", role)
    )
    problem = f"{grid.name} has several {what} columns ({listing(headers, 30)})"
    raise ask(reason, problem, role, headers)


def _sole(
    grid: Grid, known: Sequence[Header], role: str, lead: Header, comparisons: int
) -> Header | None:
    """A test that is not named after the chosen comparison, if it may still belong to it."""
    names = {h.comparison for h in known if h.role == role}
    if "" in names or comparisons > 1 or not names:
        return _best(known, role, "")
    ours, theirs = set(lead.comparison.split()), set(min(names).split())
    if len(names) == 1 and (ours <= theirs or theirs <= ours):
        return _best(known, role, min(names))
    headers = [grid.header[h.position] for h in known if h.role == role]
    problem = (
        f"{grid.name} may hold several comparisons, as no {role} column ({listing(headers, 30)}) "
        f"is named after {grid.header[lead.position]}"
    )
    raise ask("SEVERAL_COLUMNS", problem, role, [*headers, "none"])
