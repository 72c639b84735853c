import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from kaligen.errors import InputError
from kaligen.measure.tally import Tally
from kaligen.simulate.archive import read_archive, write_archive
from kaligen.simulate.stored_run import load_run
from kaligen.simulate.summary import summary_of
from tests.support import ROOT

SAMPLE = ROOT / "tests" / "samples" / "run"


def test_output_that_differs_needs_force(simulate, contents):
    simulate("mine.yaml", "--out", "run")
    first = contents("run")
    simulate("mine.yaml", "--out", "run")
    assert "games was 10" in simulate("mine.yaml", "--out", "run", "--games", 2, status=2).stderr
    assert contents("run") == first
    Path("run/report.md").write_text("my notes", encoding="utf-8")
    assert "report.md was edited" in simulate("mine.yaml", "--out", "run", status=2).stderr


def test_force_replaces_only_what_kaligen_wrote(simulate, contents):
    simulate("mine.yaml", "--out", "run")
    Path("run/notes.txt").write_bytes(b"mine")
    simulate("mine.yaml", "--out", "run", "--table", "none", "--force")
    assert contents("run")["notes.txt"] == b"mine" and "games.csv" not in contents("run")
    Path("run/games.csv").write_bytes(b"mine too")
    before = contents("run")
    assert "did not write it" in simulate("mine.yaml", "--out", "run", "--force", status=2).stderr
    assert contents("run") == before


def test_a_manifest_cannot_reach_outside_its_folder(simulate):
    simulate("mine.yaml", "--out", "run")
    manifest = json.loads(Path("run/manifest.json").read_bytes())
    manifest["files"]["../pack.jsonl"] = ""
    Path("run/manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    assert "damaged" in simulate("mine.yaml", "--out", "run", "--force", status=2).stderr
    assert Path("pack.jsonl").exists()


def test_report_writes_the_same_again_from_the_counts_alone(simulate, kaligen, contents):
    simulate("mine.yaml", "pack.jsonl", "--table", "none", "--out", "run", solve=True)
    first = contents("run")
    for name in ("mine.yaml", "pack.jsonl", "run/report.md", "run/levels.csv"):
        Path(name).unlink()
    kaligen("report", "run", "--no-plots")
    assert contents("run") == first
    Path("run/report.md").write_text("my notes", encoding="utf-8")
    assert "--force" in kaligen("report", "run", "--no-plots", status=2).stderr
    kaligen("report", "run", "--no-plots", "--force")
    assert contents("run") == first


def test_plots_begun_before_the_verdicts_are_those_of_the_whole_run(simulate, kaligen, contents):
    simulate("pack.jsonl", "--out", "run", solve=True, plots=True)
    first = contents("run")
    kaligen("report", "run")
    assert contents("run") == first and "report.html" in first


def test_report_adds_plots_which_a_forced_run_takes_away(simulate, kaligen, contents):
    simulate("mine.yaml", "--players", "casual", "--out", "run")
    first = contents("run")
    kaligen("report", "run")
    assert Path("run/report.html").exists() and any(Path("run/plots").iterdir())
    simulate("mine.yaml", "--players", "casual", "--out", "run", "--force")
    assert contents("run") == first and not Path("run/plots").exists()


def test_report_names_what_is_wrong_with_a_folder(simulate, kaligen):
    assert "not a folder" in kaligen("report", "nowhere", status=2).stderr
    assert "no finished run" in kaligen("report", ".", status=2).stderr
    simulate("mine.yaml", "--out", "run")
    counts = Path("run/counts.zip")
    counts.write_bytes(counts.read_bytes()[:-50])
    assert "damaged" in kaligen("report", "run", status=2).stderr
    with zipfile.ZipFile(counts, "w") as archive:
        archive.writestr("header.json", '{"format": "kali-counts/2"}')
    assert "newer kaligen" in kaligen("report", "run", status=2).stderr


def test_no_flipped_bit_in_a_zip_header_is_a_crash_or_a_wrong_count(tmp_path):
    path, tally = tmp_path / "counts.zip", Tally.of_wins(10, [3, 7])
    write_archive(path, {"format": "kali-counts/1"}, [tally], compress=True)
    whole = path.read_bytes()
    entry, end = whole.index(b"PK\1\2"), whole.index(b"PK\5\6")
    stalled = whole.rindex(b"0.stalled")
    for place in [*range(30), *range(entry, entry + 46), stalled, *range(end, len(whole))]:
        for bit in (1, 4, 6, 128):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :])
            try:
                (found,) = read_archive(path, "kali-counts/1")[1]
            except InputError as error:
                assert "counts.zip is damaged" in str(error)
            else:
                assert (found.levels == tally.levels).all() and not found.lacks


def test_a_stored_run_with_ranks_and_causes_still_opens():
    folder = SAMPLE.with_name("ranked-run")
    stored, found = json.loads((folder / "summary.json").read_bytes()), load_run(folder)
    for old, new in zip(stored["results"], summary_of(found)["results"], strict=True):
        for key in ("stall_rate", "loss_causes", "rank_rates", "mean_win_bonus"):
            assert new[key] == old[key]
    assert found.sources[0].plan.wanted == {0: 0.9, 1: 0.4, 2: None}


def test_a_run_of_the_first_release_still_opens(kaligen):
    stored, found = json.loads((SAMPLE / "summary.json").read_bytes()), load_run(SAMPLE)
    rows = pd.read_csv(SAMPLE / "games.csv")
    for old, new in zip(stored["results"], summary_of(found)["results"], strict=True):
        assert new["mean_score"] == pytest.approx(rows[rows.player == old["player"]].score.mean())
        assert (new["win_rate"], new["scores"]) == (old["win_rate"], old["scores"])
    assert found.sources[0].skill_curve.points and found.sources[0].kept[0]
    kaligen("report", shutil.copytree(SAMPLE, "run"), "--no-plots")
