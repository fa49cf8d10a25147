import inspect
import subprocess
import sys

import pytest

from orthocast.verbs import VERBS, summary_of, verb_named


@pytest.mark.parametrize("name", VERBS)
def test_the_list_has_each_verbs_first_paragraph_which_names_no_option(name):
    assert summary_of(name) == inspect.getdoc(verb_named(name).function).split("\n\n")[0]
    assert "`" not in summary_of(name)


def test_listing_the_commands_imports_none_of_them():
    code = "import sys; from orthocast.cli.main import run; run(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {route.command.split()[0] for route in VERBS.values()} <= set(words)
    assert not {"numpy", "pandas", "grpc"} & set(words)


def test_a_command_runs_after_the_end_of_options(cli):
    assert "nash" in cli("--", "atlas").out
