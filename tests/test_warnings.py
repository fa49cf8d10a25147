import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = {path: path.read_text() for path in (ROOT / "shared" / "orthocast").rglob("*.py")}


def test_the_manual_lists_exactly_the_codes_of_the_warnings():
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs" / "warnings.md").read_text(), re.M)
    documented = re.findall("`([A-Z0-9_]+)`", " ".join(rows))
    used = re.findall(r'WarningNote\(\s*"([A-Z0-9_]+)"', "".join(SOURCES.values()))
    assert sorted(documented) == sorted(set(used))


def test_only_the_command_line_speaks_of_flags():
    flagged = [
        path.name
        for path, text in SOURCES.items()
        if path.parent.name not in ("cli", "v1") and re.search(r'"[^"\n]*[ `]--[a-z]{2}', text)
    ]
    assert flagged == []
