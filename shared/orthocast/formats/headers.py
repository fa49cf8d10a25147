"""What the header of a result column says: which measure it holds, and of which comparison."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

_CHANGE = r"(?:fold change(?: s)?|fold|fc|ratio)"
_LOG_CHANGE = rf"(?:log(?: 2)? {_CHANGE}|l 2 fc|lfc)"
_P = r"p(?: val(?:ue)?s?)?"
_ADJUSTED = r"(?:adj(?:ust(?:ed)?)?|corr(?:ected)?|fdr|bh|benjamini(?: hochberg)?)"
# Measure, the role it plays, and its pattern, in which a space may be left out. Of the measures
# in one role, the earlier is the better.
_MEASURES = (
    ("log2", "log2fc", rf"{_LOG_CHANGE}|{_CHANGE} log(?: 2)?"),
    ("ln", "log2fc", rf"(?:ln|log e|natural log|avg log) {_CHANGE}|{_CHANGE} ln"),  # avg: Seurat
    ("log10", "log2fc", rf"log 10 {_CHANGE}|{_CHANGE} log 10"),
    ("fold", "fold_change", r"fold change(?: s)?|(?:linear|post) fc"),
    ("fc", "fold_change", r"fc(?: mm)?"),
    ("ratio", "fold_change", r"(?:mean )?ratio"),
    ("shift", "coefficient", r"normalized effect|coef(?:ficient)?|diff(?:erence)?"),
    ("beta", "coefficient", r"estimate|beta"),
    ("stat", "stat", r"(?:test|wald|t|z) (?:stats?|statistic)|moderated t"),
    ("t", "stat", r"stat|statistic|[tz](?: value| score)?|z std"),
    ("scores", "stat", r"scores|test val"),
    ("size", "stat", r"eff(?:ect)? size(?: mm)?"),
    ("effect", "stat", r"effect"),
    ("pvalue", "pvalue", r"p val(?:ue)?s?|raw p|pr chisq|pr [tzf]"),
    ("p", "pvalue", r"p"),
    (
        "qvalue",
        "qvalue",
        rf"{_P} {_ADJUSTED}(?: loc)?|{_ADJUSTED} {_P}|q val(?:ue)?s?(?: mm)?(?: {_P})?"
        rf"|fdr(?: step up| q val(?:ue)?| {_ADJUSTED} {_P})?|step up {_P}"
        r"|false discovery rate(?: q value)?",
    ),
    ("q", "qvalue", r"q|bh"),
    ("ppee", "qvalue", r"ppee"),  # EBSeq's chance of no change
    ("strict", "qvalue", rf"{_P} adj glb|(?:{_P} )?(?:bonferroni|holm|fwer)(?: {_P})?"),
    ("svalue", "qvalue", r"s value"),
    (
        "se",
        "se",
        rf"{_LOG_CHANGE} (?:se|sd|std err(?:or)?|error)(?! vs)|^se {_LOG_CHANGE}|^se b$",
    ),
    ("mean", "mean_expression", r"^mean expression$"),
)
_PATTERNS = [re.compile(rf"\b(?:{text})\b".replace(" ", " ?")) for _, _, text in _MEASURES]
# These also name samples (T_1, FC_2, Stat3_KO), so they need a test of the same comparison.
AMBIGUOUS = frozenset({"fc", "ratio", "shift", "beta", "t", "scores", "effect", "p", "q"})
# Words that say how a measure was made, and not what was compared.
_METHODS = re.compile(
    r"\b(?:(?:un)?shr[ui]nk(?:en|age|ed)?|mle|map|apeglm|ashr|raw|nominal|expr|avg|mean|linear|signed"
    r"|abs(?:olute)?|wald|anova|(?:student s )?t test|wilcox(?:on)?|mwu|lrt|welch"
    r"|(?:neg|minus|n|m)(?= log)|log(?: 10)?)\b"
)
_NEVER = re.compile(r"\b(?:cutoff|threshold|detection|intercept|log 2)\b")
_IS_ADJUSTED = re.compile(rf"\b{_ADJUSTED}\b")
_FLAG = re.compile(r"[<>≤≥]=? *-?[\d.]+$")  # padj<0.05
# Beside the plain measure these mark something derived from it. Otherwise they name a group.
_DERIVED = {"ci", "lower", "upper", "rank", "min", "max", "median", "std", "normalized"}
_GLUED = r"(?i)(log2?fc|foldchange|[pq]val(?:ue)?s?|padj(?:ust(?:ed)?)?|fdr)"


class Header(NamedTuple):
    position: int
    measure: str
    role: str
    comparison: str  # what is left of the header, such as "ko vs wt"
    method: tuple[str, ...]
    merit: int  # the lower, the better in its role

    @property
    def is_bare(self) -> bool:
        return not self.comparison and not self.method

    @property
    def is_absolute(self) -> bool:
        return any(word.startswith("abs") for word in self.method)

    @property
    def is_logged(self) -> bool:
        """Of a p-value, as in `-log10(p)`."""
        return any(word.startswith("log") for word in self.method)


def words(header: str) -> str:
    """`KO_vs_WT_log₂FoldChange` is "ko wt log 2 fold change"."""
    text = unicodedata.normalize("NFKC", header).replace("+", " plus ")
    text = re.sub(r"(?i)^(log_?2|ln)[\s(](?=[^)]*(?:/|vs))", r"\1 ratio ", text)  # log2(KO/WT)
    text = re.sub(r"(?i)(?:un|non.?)(?:adj(?:usted)?|corrected)", " raw ", text)
    text = re.sub(_GLUED, r" \1 ", re.sub(r"(?<=[A-Z\d])vs(?=[A-Z\d])", " ", text))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?=log))", " ", text)
    return " ".join(word for word in re.findall(r"\d+|[^\W\d_]+", text.casefold()) if word != "vs")


def parse_headers(names: Sequence[str], groups: Container[str] = ()) -> list[Header]:
    """Those that name a measure. The words in `groups` name what was compared, whatever they seem.

    `Stat3_t` and `LN_FC` can be read in two ways, of which the columns beside them show the right.
    """
    readings = [found for at, name in enumerate(names) if (found := _readings(at, name, groups))]
    sure = Counter(best.comparison for best, *_ in readings if best.measure not in AMBIGUOUS)

    def likeliest(found: Sequence[Header]) -> Header:
        own = found[0].comparison if found[0].measure not in AMBIGUOUS else None
        return next((h for h in found if sure[h.comparison] > (h.comparison == own)), found[0])

    headers = list(map(likeliest, readings))
    return [header for header in headers if not _is_derived(header, headers)]


def _is_derived(header: Header, headers: Sequence[Header]) -> bool:
    """`logFC_upper` bounds `logFC`, unless it has a test of its own and so is the upper lobe's."""
    parts = set(header.comparison.split())
    return (
        bool(parts & _DERIVED)
        and any(h.role == header.role and set(h.comparison.split()) < parts for h in headers)
        and not any(h.role != header.role and h.comparison == header.comparison for h in headers)
    )


def _readings(position: int, header: str, groups: Container[str]) -> list[Header]:
    """One for each phrase that names a measure, the likeliest first."""
    parts = [] if _FLAG.search(header) else words(header).split()
    text = " ".join(word.upper() if word in groups else word for word in parts)  # past the patterns
    matches = [(m, merit) for merit, each in enumerate(_PATTERNS) for m in each.finditer(text)]
    matches.sort(key=lambda pair: (_MEASURES[pair[1]][0] in AMBIGUOUS, -len(pair[0][0])))
    readings = []
    for match, merit in matches:
        measure, role, _ = _MEASURES[merit]
        rest = f"{text[: match.start()]} {text[match.end() :]}"
        if role == "fold_change" and (log := re.search(r"\blog( 2| 10)?\b", rest)):
            measure, role = "log10" if log[1] == " 10" else "log2", "log2fc"
            rest = rest.replace(log[0], "", 1)
        if role in ("pvalue", "qvalue") and _IS_ADJUSTED.search(rest):
            measure = role = "qvalue"
            rest = _IS_ADJUSTED.sub("", rest)
        if _NEVER.search(rest):
            break
        comparison = " ".join(_METHODS.sub("", rest).lower().split())
        methods = tuple(_METHODS.findall(rest))
        readings.append(Header(position, measure, role, comparison, methods, merit))
    return readings
