"""Every interface has every verb, with the options of its request."""

import inspect

import pandas as pd
import pytest

import orthocast
from orthocast.errors import InputError
from orthocast.verbs import VERBS, options, verb_named
from orthocast.verbs.request import fields_of
from orthocast.wire.requests import message_types, slot_for
from tests.simulated import experiment

SERVED = [name for name, route in VERBS.items() if route.messages]
# What a message has besides options: its envelope, and what carries an experiment or a file.
CARRIERS = {"parent", "name", "request_id", "labels", "chunk", "dataset", "datasets", "options"}


def travels_in_the_message(field):
    option = field.option
    is_drawn_here = isinstance(option, options.OutputFile) and option.draw
    is_experiment = isinstance(option, options.InputExperiment)
    return not (option.reading or is_drawn_here or is_experiment or type(option) is options.Threads)


@pytest.mark.parametrize("name", VERBS)
def test_a_verb_is_declared_for_editors(name):
    assert getattr(orthocast, name).verb is verb_named(name)
    assert name.startswith("import_") or name in vars(orthocast.Client)


@pytest.mark.parametrize("name", SERVED)
def test_a_request_and_its_messages_have_the_same_fields(name):
    verb = verb_named(name)
    for kind in message_types(verb.route):
        slots = [(field, slot_for(kind(), field)) for field in fields_of(verb.request)]
        assert [f.name for f, slot in slots if travels_in_the_message(f) and not slot] == []
        used = {name for field, slot in slots if slot for name in (slot[1], field.name)}
        used |= {name.replace("_table", "_file") for name in used}
        assert set(kind.DESCRIPTOR.fields_by_name) - used - CARRIERS == set()


@pytest.mark.parametrize("name", VERBS)
def test_a_command_has_the_help_of_its_verb(cli, name):
    outcome = cli(*VERBS[name].command.split(), "--help")
    assert outcome.status == 0
    assert getattr(orthocast, name).__doc__.split()[0] in outcome.out


def test_a_function_shows_its_options():
    parameters = inspect.signature(orthocast.predict).parameters
    assert next(iter(parameters)) == "source"
    assert parameters["tissue"].annotation == str | None
    assert "flip: Reverse the direction." in orthocast.predict.__doc__


def test_none_leaves_an_option_out():
    pd.testing.assert_frame_equal(
        orthocast.effects(experiment(), flip=None, statistic=None), orthocast.effects(experiment())
    )


def test_each_interface_spells_an_option_its_own_way(cli):
    with pytest.raises(InputError, match="`title` adds to a report; give `report=OUT"):
        orthocast.demo(title="Colitis")
    assert "--title adds to a report; give --report OUT.html." in cli("demo", "--title", "C").err
