"""Every command that writes, stopped at each of its changes to the file system in turn."""

import errno
import itertools
import json
import shutil
import signal
import subprocess
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pytest

from kaligen.balance.calibrate import method as calibration
from kaligen.balance.campaign import builder
from kaligen.balance.funnel import method as funnels
from kaligen.balance.gate import update
from kaligen.balance.tune import method as tuning
from kaligen.cli import cli
from kaligen.formats.level_reading import load_levels
from kaligen.formats.replay import load_replays
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import level_start
from kaligen.report import images
from kaligen.ship.engine import writing as engines
from kaligen.store.draft import remove_abandoned_drafts
from tests.release.transcript import WORKSPACE, run
from tests.store.faults import before_each_change
from tests.support import COMMAND, child_environment, run_in_process

INPUTS = {
    "p.yaml": "{board: {width: 5, height: 5, pieces: 6}, targets: {count: 1, six_square_share: 0}}",
    "plan.yaml": "{profile: p.yaml, levels: 1, curve: 0.8, tolerance: 0.2, player: greedy}",
    "gate.yaml": "{sources: [p.yaml], players: [greedy], tolerance: {win_rate: 0.5}}",
    "people.csv": "level,attempts,wins\n1,10,6\n",
    "out/notes.txt": "The user's own.",
}
RUN = "simulate p.yaml --count 1 --games 2 --players random --no-solve --jobs 1 --out out"
SMALL = "--count 2 --games 2 --jobs 1 --out out"
TUNE = "tune p.yaml --win-rate 0.1:1 --count 100 --out even.yaml"
CHECK = "check gate.yaml --update-baseline --junit out/junit.xml --out out"
SWEEP = "sweep p.yaml --vary spawn.rate=1:2 --steps 2 --count 2 --jobs 1"


class Case(NamedTuple):
    earlier: str
    command: str
    readers: tuple[str, ...] = ("validate out",)
    """Commands that must each refuse a mixture."""


CASES = {
    "generate": Case(
        "generate normal --count 3 --out out",
        "generate normal --count 2 --seed 1 --out out --force",
        ("validate out", "show out", "show out/normal-0001.json", "solve out --budget 1 --out s"),
    ),
    "generate-anew": Case("", "generate normal --count 2 --out a/b", ("validate a/b",)),
    "generate-a-pack": Case(
        "generate normal --count 2 --out a.jsonl", "generate hard --count 2 --out a.jsonl --force"
    ),
    "pack-in-place": Case(
        "generate normal --count 2 --out out", "pack out --set max_moves=9 --out out --force"
    ),
    "simulate": Case(
        f"{RUN} --no-plots --table parquet",
        f"{RUN} --no-plots --seed 1 --force",
        ("validate out", "compare out out --no-plots", "replay out/replays.jsonl"),
    ),
    "simulate-anew": Case("", f"{RUN} --no-plots", ("validate out", "compare out out --no-plots")),
    "report": Case(f"{RUN} --no-plots", "report out", ("validate out", "compare out out")),
    "solve": Case(
        "solve easy --count 1 --budget 9 --out out",
        "solve p.yaml --count 2 --budget 9 --out out --force",
    ),
    "campaign": Case(
        "campaign plan.yaml --out out",
        "campaign plan.yaml --out out --redo 1 --no-plots",
        ("validate out", "show out/levels.jsonl", "replay out/replays.jsonl"),
    ),
    "check": Case(
        f"{CHECK} --no-plots",
        f"{CHECK} --no-plots --seed 1 --force",
        ("validate out gate.baseline.json",),
    ),
    "tune": Case(
        f"{TUNE} --report out",
        f"{TUNE} --report out --seed 1 --no-plots --force",
        ("validate out even.yaml",),
    ),
    "tune-anew": Case("", f"{TUNE} --report out --no-plots", ("validate out even.yaml",)),
    "sweep": Case(f"{SWEEP} --out out", f"{SWEEP} --out out --seed 1 --no-plots --force"),
    "analyze": Case(
        f"analyze p.yaml --only limits {SMALL} --no-plots",
        f"analyze p.yaml --only limits {SMALL} --no-plots --seed 1 --force",
    ),
    "compare": Case(
        f"compare p.yaml easy --players random {SMALL} --no-plots",
        f"compare p.yaml hard --players random {SMALL} --no-plots --force",
    ),
    "calibrate": Case(
        f"calibrate people.csv --levels p.yaml {SMALL} --no-plots",
        f"calibrate people.csv --levels p.yaml {SMALL} --no-plots --seed 1 --force",
    ),
    "funnel": Case(
        f"funnel p.yaml {SMALL} --no-plots", f"funnel p.yaml {SMALL} --no-plots --seed 1 --force"
    ),
    "conformance": Case("", "conformance --out out", ()),
    "engine": Case("engine --for c --out out", "engine --for js --out out --force"),
    "init": Case("", "init out", ("show out/configs/easy.yaml",)),
    "schema": Case("schema level --out out", "schema plan --out out"),
    "show": Case("show easy --out a.svg", "show hard --out a.svg --force"),
    "replay": Case(
        "replay games.jsonl --level 1 --out a.html",
        "replay games.jsonl --level 2 --out a.html --force",
    ),
}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """The slow searches and drawings are done once, since each command runs a hundred times."""

    def once(module, name, key):
        function, results = getattr(module, name), {}

        def remembered(*arguments, **keywords):
            if (known := key(*arguments, **keywords)) not in results:
                results[known] = function(*arguments, **keywords)
            return results[known]

        monkeypatch.setattr(module, name, remembered)

    once(tuning, "run_tune", lambda request, *_: request.seed)
    once(builder, "find_level", lambda search: search.after)
    once(builder, "survey", lambda levels, *_: repr(levels))
    once(images, "render", lambda plot: plot.name)
    once(calibration, "run_calibration", lambda request, *_: request.seed)
    once(funnels, "run_funnel", lambda request, *_: request.seed)
    once(update, "_play", lambda setup, *_: setup.seed)
    # A real build takes a minute, and what its files hold does not matter here.
    monkeypatch.setattr(engines, "c_files", lambda _: {"README.md": "C", "kali.o": b"c"})
    monkeypatch.setattr(engines, "javascript_files", lambda: {"README.md": "JS", "kali.mjs": "js"})


def state(folder):
    """The content of each file, and None for each folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in sorted(folder.rglob("*"))
    }


def restore(folder, files):
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).mkdir() if content is None else (folder / name).write_bytes(content)


def visible(files):
    return {name: it for name, it in files.items() if it is not None and "kaligen" not in name}


def leftovers(folder):
    endings = (".lock", ".tmp", ".swap", "unfinished.kaligen")
    return [name for name in state(folder) if name.endswith(endings)]


def states_after_a_kill(folder, command):
    """The state before each change is what a kill at that point leaves."""
    states = []
    with before_each_change(folder, lambda _: states.append(state(folder))):
        run(command)
    return states


def states_after_an_error(folder, command, before, error, lasting):
    for point in itertools.count():
        restore(folder, before)
        changes = itertools.count()

        def fail(event, point=point, changes=changes):
            number = next(changes)
            # A disk that stays full still lets files be removed.
            again = lasting and number > point and event not in ("os.remove", "os.rmdir")
            if number == point or again:
                raise error()

        with before_each_change(folder, fail):
            status = run(command).exit_code
        if next(changes) <= point:
            return
        yield status, state(folder)


def no_space():
    return OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path.resolve() / "work").mkdir()
    restore(folder, {name: text.encode() for name, text in INPUTS.items()})
    shutil.copy(WORKSPACE / "levels" / "story" / "replays.jsonl", folder / "games.jsonl")
    with chdir(folder):
        yield folder


@pytest.mark.parametrize("name", CASES)
def test_output_is_all_old_or_all_new_or_refused_and_a_rerun_finishes(name, folder):
    earlier, command, readers = CASES[name]
    if earlier:
        run_in_process(*earlier.split())
    old = state(folder)
    run_in_process(*command.split())
    new = state(folder)
    assert visible(old) != visible(new)

    restore(folder, old)
    left = states_after_a_kill(folder, command)
    assert len(left) > 5
    for error, lasting in ((KeyboardInterrupt, False), (no_space, False), (no_space, True)):
        for status, files in states_after_an_error(folder, command, old, error, lasting):
            assert status or visible(files) == visible(new)
            # Only a process that is killed, or can no longer write, leaves a mixture.
            assert lasting or visible(files) in (visible(old), visible(new))
            left.append(files)

    for files in {tuple(each.items()): each for each in left if each != old}.values():
        restore(folder, files)
        assert files["out/notes.txt"] == old["out/notes.txt"]
        if visible(files) not in (visible(old), visible(new)):
            for reader in readers:
                result = run(reader)
                assert result.exit_code == 2, reader
                assert "half replaced" in result.output or "not finished" in result.output
        is_done = visible(files) == visible(new)
        run_in_process(*command.split())
        assert leftovers(folder) == []
        # Once they are done, --redo finds yet another level, and a gate has a newer baseline.
        if not (is_done and name in ("campaign", "check")):
            assert visible(state(folder)) == visible(new)


def test_several_outputs_are_all_old_or_all_new_whichever_is_looked_at_first(folder):
    earlier, command, _ = CASES["tune"]
    run_in_process(*earlier.split())
    old = visible(state(folder))
    states = states_after_a_kill(folder, command)
    new, outcomes = visible(state(folder)), set()
    for files, order in itertools.product(states, ((".", "out"), ("out", "."))):
        restore(folder, files)
        for place in order:
            remove_abandoned_drafts(folder / place)
        outcomes.add([old, new].index(visible(state(folder))))
    assert outcomes == {0, 1}


def test_every_command_that_writes_has_a_case():
    tried = {case.command.split()[0] for case in CASES.values()}
    assert tried == set(cli.list_commands(None)) - {"validate", "play"}


def half_swapped(folder):
    earlier, command, _ = CASES["generate"]
    run_in_process(*earlier.split())
    old = state(folder)
    states = states_after_a_kill(folder, command)
    new = state(folder)
    mixed = [each for each in states if visible(each) not in (visible(old), visible(new))]
    return old, mixed, new


def test_a_kill_while_undoing_is_undone_too(folder):
    _, mixed, new = half_swapped(folder)
    command = CASES["generate"].command
    restore(folder, mixed[-1])
    for files in states_after_a_kill(folder, command):
        restore(folder, files)
        run_in_process(*command.split())
        assert state(folder) == new


def test_another_command_finds_the_old_output_whole_and_a_later_edit_kept(folder):
    old, mixed, _ = half_swapped(folder)
    restore(folder, mixed[-1])
    run_in_process("generate", "hard", "--count", 1, "--out", "out", status=2)
    assert state(folder) == old
    restore(folder, mixed[-1])
    Path("out/normal-0001.json").write_bytes(b"mine")
    run_in_process(*CASES["generate"].command.split(), status=2)
    assert state(folder) == old | {"out/normal-0001.json": b"mine"}


def test_a_journal_cannot_reach_outside_its_folder(folder):
    _, mixed, _ = half_swapped(folder)
    for change in ({"files": {"../p.yaml": ""}}, {"draft": "../elsewhere"}):
        journal = json.dumps(json.loads(mixed[-1]["out/.kaligen.swap"]) | change).encode()
        restore(folder, files := mixed[-1] | {"out/.kaligen.swap": journal})
        assert "damaged" in run_in_process(*CASES["generate"].command.split(), status=2).stderr
        assert visible(state(folder)) == visible(files)


def test_the_next_run_removes_a_killed_ones_numbered_folder(folder):
    command = f"{SWEEP} --no-plots"
    states = states_after_a_kill(folder, command)
    new = state(folder)
    drafted = [each for each in states if any(name.endswith(".lock") for name in each)]
    for files in drafted:
        restore(folder, files)
        run_in_process(*command.split())
        assert leftovers(folder) == []
        assert visible(files) == visible(new) or state(folder) == new
    assert drafted


def test_a_game_in_hand_is_saved_whole(folder):
    (level, *_) = load_levels(WORKSPACE / "levels" / "mid.jsonl")
    session = Session([level_start(level)], open_replay_folder(Path("games"), "me"))
    states = []
    with before_each_change(folder, lambda _: states.append(state(folder))):
        for _ in range(2):
            session.play(session.game.legal_actions()[0])
    lengths = set()
    for files in states:
        restore(folder, files)
        saved = [load_replays(path)[0] for path in Path("games").glob("me/*.json")]
        lengths.add(sum(len(replay.moves) for replay in saved))
    assert lengths == {0, 1, 2}


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX")
def test_a_process_that_is_really_killed_leaves_no_lock(folder):
    run_in_process("generate", "normal", "--count", 3, "--out", "out")
    dying = (
        "import os, sys; from kaligen.cli import main; sys.addaudithook(lambda event, arguments: "
        "event == 'os.rename' and 'hard-0002' in arguments[0] and os.kill(os.getpid(), 9)); main()"
    )
    command = ["generate", "hard", "--count", "3", "--out", "out", "--force"]
    done = subprocess.run([COMMAND[0], "-c", dying, *command], env=child_environment(), check=False)
    assert done.returncode == -signal.SIGKILL
    assert "half replaced" in run_in_process("validate", "out", status=2).output
    run_in_process(*command)
    assert [level.name for level in load_levels("out")] == [f"hard-000{n}" for n in (1, 2, 3)]


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX")
@pytest.mark.parametrize(
    ("name", "before", "status"),
    [("SIGTERM", "SIG_DFL", 130), ("SIGHUP", "SIG_DFL", 130), ("SIGHUP", "SIG_IGN", 0)],
)
def test_a_plain_kill_is_as_ctrl_c_even_if_it_is_repeated(folder, name, before, status):
    run_in_process("generate", "normal", "--count", 3, "--out", "out")
    stopped = (
        f"import signal, sys; from kaligen.cli import main; signal.signal(signal.{name}, "
        f"signal.{before}); sys.addaudithook(lambda event, arguments: event == 'os.rename' and "
        f"'-0002' in arguments[0] and signal.raise_signal(signal.{name})); main()"
    )
    command = ["generate", "hard", "--count", "3", "--out", "out", "--force"]
    done = subprocess.run(
        [COMMAND[0], "-c", stopped, *command], env=child_environment(), check=False
    )
    assert done.returncode == status
    kept = "normal" if status else "hard"
    assert [level.name for level in load_levels("out")] == [f"{kept}-000{n}" for n in (1, 2, 3)]


def test_writing_one_of_two_outputs_again_does_not_finish_the_other(folder):
    earlier, command, _ = CASES["tune"]
    run_in_process(*earlier.split())
    states = states_after_a_kill(folder, command)
    new = visible(state(folder))
    for files in (each for each in states if "out/.kaligen.swap" in each):
        restore(folder, files)
        run_in_process(*command.replace("--report out", "--report elsewhere").split())
        shutil.rmtree("elsewhere")
        run_in_process(*command.split())
        assert visible(state(folder)) == new


def test_a_mixture_stays_refused_if_its_draft_is_deleted(folder):
    _, mixed, new = half_swapped(folder)
    restore(folder, mixed[2])
    shutil.rmtree("out/.kaligen.tmp")
    command = CASES["generate"].command.split()
    assert "cannot be restored" in run_in_process(*command, status=2).stderr
    assert "half replaced" in run_in_process("validate", "out", status=2).output
    Path("out/.kaligen.swap").unlink()
    run_in_process(*command)
    assert state(folder) == new
