"""How R, pandas, C, GEO and spreadsheets write a value that is not there."""

MISSING = frozenset(  # in lower case
    {"", "-", "--", "---", "–", "—", ".", "?", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "\\n"}
    | {"null", "none", "#n/a", "#num!", "#div/0!", "#value!", "#name?", "#ref!", "#null!"}
)
GAPS = [spell(word) for word in sorted(MISSING) for spell in (str, str.upper, str.title)] + ["NaN"]
# In a sample sheet these name a group: untreated, or a knockout.
MAY_BE_LEVELS = frozenset({"none", "null", "-", "--"})
