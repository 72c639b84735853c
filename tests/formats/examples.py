import json

from tests.support import ROOT

SAMPLES = ROOT / "tests" / "samples"
DRAWN = (SAMPLES / "level" / "drawn.yaml").read_text(encoding="utf-8")
FULL = (SAMPLES / "level" / "full.json").read_text(encoding="utf-8")
PACK = (SAMPLES / "level" / "pack.jsonl").read_text(encoding="utf-8")
WON = (SAMPLES / "replay" / "won.json").read_text(encoding="utf-8")
GAMES = (SAMPLES / "replay" / "games.jsonl").read_text(encoding="utf-8")
WORKSHOP = (SAMPLES / "profile" / "workshop.yaml").read_text(encoding="utf-8")
PROFILE = WORKSHOP.replace("extends: bare.yaml\n", "")


def level_data(**changes):
    """A level as kaligen writes it, without measured figures."""
    data = json.loads(FULL)
    del data["measured"]
    return data | changes


def lines(*documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def edited(text, old, new):
    assert old in text
    return text.replace(old, new, 1)
