"""The balance gate: has a change made the game harder, easier or richer?

`statistics`, `claims`, `rounds` and `recording` do the testing, and know nothing of files or of
the engine. `method` uses them to check a gate, and `update` to record its baseline.
"""

from collections.abc import Iterable
from os import PathLike, fspath
from typing import TYPE_CHECKING

from kaligen.caller import argument
from kaligen.engine.seeds import Seed
from kaligen.errors import ArgumentsError
from kaligen.options import (
    AnyPath,
    Options,
    as_list,
    bad_argument,
    checked_path,
    checked_switch,
    checked_texts,
)

if TYPE_CHECKING:
    from kaligen.balance.gate.file import Gate
    from kaligen.balance.gate.result import CheckResult


def check(
    gate: "AnyPath | Gate",
    *,
    update_baseline: bool = False,
    only: AnyPath | Iterable[AnyPath] | None = None,
    junit: AnyPath | None = None,
    out: AnyPath | None = None,
    seed: Seed | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    move_timeout: float | None = None,
    no_plots: bool = False,
    force: bool = False,
) -> "CheckResult":
    """Check that the balance has not changed, and say what broke it.

    `gate` is the path of a gate's file. A gate that fails raises nothing: read `.verdict`. With
    `update_baseline`, a new baseline is measured, and `.write()` stores it.
    """
    from kaligen.balance.gate.file import Gate, load_gate

    options = Options(
        0 if seed is None else seed,
        jobs=jobs,
        scheduler=scheduler,
        move_timeout=move_timeout,
        no_plots=no_plots,
        force=force,
    )
    updating, chosen = checked_switch("update_baseline", update_baseline), _source_names(only)
    if chosen and not updating:
        raise ArgumentsError(f"{argument('only')} goes with {argument('update_baseline', True)}")
    junit, out = checked_path("junit", junit), checked_path("out", out)
    if not isinstance(gate, Gate):
        if not isinstance(gate, str | PathLike):
            raise bad_argument("gate", gate, "the path of a gate's file")
        gate = load_gate(checked_path("gate", gate))

    # Only now, so that bad input is refused without loading the engine.
    from kaligen.balance.gate.destinations import destinations_of
    from kaligen.balance.gate.method import run_check
    from kaligen.balance.gate.request import check_request
    from kaligen.balance.gate.result import CheckResult
    from kaligen.balance.gate.update import measure_baseline

    seed = gate.written.seed if seed is None else options.seed
    destinations = destinations_of(gate, seed, updating, junit, out)
    destinations.check(options.force)
    with options.working() as (workers, progress):
        request = check_request(gate, seed, progress)
        if updating:
            found = measure_baseline(request, workers, progress, chosen, options.force)
        else:
            found = run_check(request, workers, progress)
    return CheckResult(found, destinations, options)


def _source_names(only: object) -> tuple[str, ...]:
    if only is None:
        return ()
    names = [fspath(it) if isinstance(it, PathLike) else it for it in as_list(only)]
    return checked_texts("only", names)
