"""`orthocast-server backup`, `restore`, `check` and `init`, which run beside the services."""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from orthocast.errors import OrthocastError
from orthocast.store.layout import initialise, patiently
from orthocast.store.objects import Store
from orthocast_services.runtime.settings import read
from orthocast_services.runtime.store_settings import StoreSettings
from orthocast_services.upkeep.backup import SUMS, Outcome, back_up, restore
from orthocast_services.upkeep.check import check
from orthocast_services.upkeep.findings import note

COMMANDS = {
    "backup": "Add a dated, verified copy of the store to FOLDER, and print its path.",
    "restore": "Add to the store what it lacks or has damaged, from a backup.",
    "check": "Read everything in the store, and name what is damaged.",
    "init": "Make a new store, even where one was lost.",
}


def run_command(arguments: Sequence[str]) -> int:
    """The exit status: 1 if it failed, or if damage remains."""
    options = _parser().parse_args(arguments)
    try:
        store = read(StoreSettings).open_store()
        match options.command:
            case "backup":
                outcome = back_up(store, options.folder)
                note(store, backup_time=time.time())
                if outcome.damaged:  # finding none says little, since unchanged bytes are not read
                    note(store, damaged=len(outcome.damaged))
                return _report(outcome, "Backed up", "the store")
            case "restore":
                outcome = restore(options.folder, store, options.project)
                return _report(outcome, "Restored", "the backup")
            case "check":
                return _check(store, options.repair)
            case "init" if options.wait:
                patiently(lambda: initialise(store), lambda cause: print(cause, file=sys.stderr))
            case "init":
                initialise(store)
        return 0
    except (OrthocastError, OSError) as error:
        print(f"orthocast-server {options.command}: {error}", file=sys.stderr)
        return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="orthocast-server")
    commands = parser.add_subparsers(dest="command")
    each = {name: commands.add_parser(name, description=text) for name, text in COMMANDS.items()}
    each["backup"].add_argument("folder", type=Path, metavar="FOLDER")
    each["restore"].add_argument(
        "folder", type=Path, metavar="FOLDER", help="a backup, or a folder of them for the latest"
    )
    each["restore"].add_argument("--project", help="only this one")
    each["check"].add_argument("--repair", action="store_true", help="mend what can be mended")
    each["init"].add_argument("--wait", action="store_true", help="until the store answers")
    return parser


def _report(outcome: Outcome, done: str, source: str) -> int:
    print(outcome.backup)
    for name in outcome.damaged:
        print(f"{name} is damaged in {source}.", file=sys.stderr)
    print(f"{done} {outcome.artifacts:,} artifacts, {outcome.size:,} bytes.", file=sys.stderr)
    return int(bool(outcome.damaged))


def _check(store: Store, repair: bool) -> int:
    found = check(store, repair=repair)
    for damage in found:
        state = "repaired" if damage.repaired else "repairable" if damage.repair else "damaged"
        print(state, damage.name, damage.problem, sep="\t")
    left = sum(not damage.repaired for damage in found)
    if not store.get(SUMS):  # a backup is never changed
        note(store, damaged=left)
    advice = " Run it with --repair." if not repair and any(each.repair for each in found) else ""
    print(f"{len(found):,} damaged, {len(found) - left:,} repaired.{advice}", file=sys.stderr)
    return int(bool(left))
