import json
from dataclasses import replace

import pytest

from kaligen.formats.replay import load_replays, play_replay
from kaligen.play.server import make_app
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import Start, level_start
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, quick_win, rescored, two_targets

ADDRESS = "http://127.0.0.1:5000"


class Table:
    """A session behind its app, called without a socket."""

    def __init__(self, folder, *starts, player="tester", helps=True):
        self.replays = open_replay_folder(folder, player)
        self.client = make_app(Session(starts, self.replays, helps=helps)).test_client()

    def open(self, path, **request):
        return self.client.open(path, base_url=ADDRESS, **request)

    def state(self):
        return self.open("/api/game").json

    def post(self, order, status=200, **body):
        response = self.open(f"/api/{order}", method="POST", json=body)
        assert response.status_code == status, response.text
        return response.json

    def play(self, *actions):
        return [self.post("move", action=action) for action in actions][-1]

    def saved(self):
        return load_replays(self.replays.folder)


@pytest.fixture
def table(tmp_path):
    return Table(tmp_path, level_start(quick_win()), level_start(two_targets()))


def test_a_game_is_saved_after_each_action(table):
    assert not table.replays.folder.exists()
    table.play(WINNING_MOVES[0])
    assert [replay.result["status"] for replay in table.saved()] == ["playing"]
    assert table.play(WINNING_MOVES[1])["status"] == "won"
    (replay,) = table.saved()
    assert (replay.player, replay.moves) == ("tester", WINNING_MOVES)
    assert replay.result == play_replay(replay).result()
    assert not replay.used_undo and not replay.used_hint and replay.from_move is None


def test_destinations_are_the_engines(table):
    destinations = table.state()["destinations"]
    assert 9 in destinations["11"]
    assert "1" not in destinations  # b1 is walled in


def test_undo_brings_back_the_same_spawns_and_marks_the_game(table):
    start, moved = table.state(), table.play("f2-f1")
    assert table.post("undo")["board"] == start["board"]
    assert table.play("f2-f1")["board"] == moved["board"]
    assert [(replay.moves, replay.used_undo) for replay in table.saved()] == [(("f2-f1",), True)]


def test_a_hint_is_legal_and_marks_only_its_own_game(table):
    table.play(table.post("hint")["hint"])
    table.post("restart")
    table.play(WINNING_MOVES[0])
    assert [replay.used_hint for replay in table.saved()] == [True, False]


def test_fresh_spawns_never_repeat_even_in_a_later_sitting(tmp_path):
    for _ in range(2):
        table = Table(tmp_path, level_start(quick_win()))
        table.play("f2-f1")
        table.post("restart")
        table.play("f2-f1")
    assert len({replay.seed for replay in table.saved()}) == 4


@pytest.mark.parametrize(("spawns", "game_seed", "seed"), [("fixed", None, 7), ("fresh", 0, 0)])
def test_a_fixed_or_chosen_stream_outlasts_a_restart(tmp_path, spawns, game_seed, seed):
    table = Table(tmp_path, level_start(quick_win(spawns=spawns), game_seed))
    assert table.state()["seed"] == table.post("restart")["seed"] == seed


def test_two_sittings_at_once_keep_both_games(tmp_path):
    first, second = (Table(tmp_path, level_start(quick_win())) for _ in range(2))
    first.play("f2-f1")
    second.play("f2-d2")
    assert [replay.moves for replay in first.saved()] == [("f2-f1",), ("f2-d2",)]


def test_the_next_level_and_its_special_move(table):
    assert table.post("next")["name"] == two_targets().name
    assert table.play(*WINNING_MOVES)["can_special"]
    assert table.play("special")["specials"] == 0
    assert "last level" in table.post("next", status=409)["error"]


def test_a_takeover_is_marked_and_restarts_where_it_began(tmp_path):
    table = Table(tmp_path, Start(quick_win(), 7, WINNING_MOVES[:1]))
    table.play(WINNING_MOVES[1])
    assert [(replay.moves, replay.from_move) for replay in table.saved()] == [(WINNING_MOVES, 1)]
    assert table.post("restart")["moves"] == 1


def test_names_never_leave_the_folder(tmp_path):
    table = Table(tmp_path / "in", level_start(quick_win(name=AWKWARD_NAME)), player="../..")
    table.play("f2-f1")
    assert [path.parent.parent for path in tmp_path.rglob("*.json")] == [tmp_path / "in"]
    assert [(r.player, r.level.name) for r in table.saved()] == [("../..", AWKWARD_NAME)]


def test_a_failed_save_is_told_and_made_good(table):
    table.replays.folder.write_text("in the way", encoding="utf-8")
    assert "could not be saved" in table.play(WINNING_MOVES[0])["problem"]
    table.replays.folder.unlink()
    assert table.play(WINNING_MOVES[1])["problem"] is None
    assert table.saved()[0].moves == WINNING_MOVES


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test:5000"},
        {"Host": "127.0.0.1:5001"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:5001"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(table, headers):
    move = table.open("/api/move", method="POST", json={"action": "f2-f1"}, headers=headers)
    for response in (move, table.open("/", headers=headers)):
        assert response.status_code == 403
        assert f"foreign {next(iter(headers))}" in response.json["error"]
    assert table.state()["moves"] == 0


@pytest.mark.parametrize("path", ["/static/play.js", "/assets/page.html", "/replays", "/api/save"])
def test_nothing_else_is_served(table, path):
    response = table.open(path)
    assert response.status_code == 404 and response.json["error"]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("{", 400, "must be a JSON object"),
        ("[" * 500, 400, "must be a JSON object"),
        (b"\xff", 400, "must be a JSON object"),
        ('{"action": 3}', 400, 'needs "action"'),
        ('{"action": "up"}', 400, "is not an action"),
        ('{"action": "b1-e5"}', 409, "no clear path"),
        ('{"action": "special"}', 409, "no special move"),
        (" " * 9000, 413, "exceeds"),
    ],
)
def test_a_malformed_request_gets_a_clear_error(table, body, status, message):
    response = table.open("/api/move", method="POST", data=body, content_type="application/json")
    assert response.status_code == status
    assert message in response.json["error"]
    assert table.state()["moves"] == 0


def test_orders_need_a_post_of_json(table):
    assert table.open("/api/restart").status_code == 405
    assert table.open("/api/restart", method="POST", data="{}").status_code == 415
    assert "nothing to undo" in table.post("undo", status=409)["error"]


def endings(table):
    return [(replay.result["status"], replay.used_undo) for replay in table.saved()]


def test_the_points_are_told_by_cause_and_the_rank_at_a_win(tmp_path):
    table = Table(tmp_path, level_start(rescored()))
    assert table.play(WINNING_MOVES[0])["rank"] is None
    state = table.play(WINNING_MOVES[1])
    last = {"target": 1000, "chain": 120, "win": 2000, "spare_moves": 800}
    assert (state["last"]["scored"], state["scored"]) == (last, last | {"group": 100})
    assert (state["score"], state["rank"]) == (4020, 2)
    assert table.post("undo")["scored"] == {"group": 100}


@pytest.mark.parametrize(("limit", "status"), [(1, "timeout"), (2, "won")])
def test_undo_after_the_end_leaves_the_result_and_starts_a_marked_file(tmp_path, limit, status):
    level = quick_win()
    table = Table(
        tmp_path, level_start(replace(level, rules=replace(level.rules, max_moves=limit)))
    )
    table.play(*WINNING_MOVES[:limit])
    (first,) = table.replays.folder.iterdir()
    finished = first.read_bytes()
    table.post("undo")
    assert endings(table) == [(status, False), ("playing", True)]
    table.play(WINNING_MOVES[limit - 1])
    table.post("undo")
    assert endings(table) == [(status, False), (status, True), ("playing", True)]
    assert first.read_bytes() == finished


def test_a_result_that_could_not_be_saved_is_saved_with_the_next_game(table):
    table.replays.folder.write_text("in the way", encoding="utf-8")
    table.play(*WINNING_MOVES)
    table.post("next")
    table.replays.folder.unlink()
    table.play("f2-f1")
    assert sorted(endings(table)) == [("playing", False), ("won", False)]


@pytest.mark.parametrize("order", ["move", "undo", "hint", "restart", "next", "level"])
def test_an_order_from_a_page_that_is_behind_is_refused(table, order):
    behind = table.state()["revision"]
    now = table.post("move", action="f2-d2", revision=behind)
    refusal = table.post(order, status=409, action="b1-e5", level=2, revision=behind)
    assert "another tab" in refusal["error"] and table.state() == now


def test_a_game_in_hand_waits_while_another_level_is_played(table):
    left = table.play("f2-f1")
    table.post("next")
    table.play(*WINNING_MOVES)
    assert [each["in_hand"] for each in table.open("/api/levels").json["levels"]] == [1, 2]
    back = table.post("level", level=1)
    assert back | {"revision": ""} == left | {"revision": ""}


@pytest.mark.parametrize(("level", "status"), [(0, 409), (3, 409), ("1", 400), (True, 400)])
def test_a_level_that_is_not_there_is_refused(table, level, status):
    assert "level" in table.post("level", status=status, level=level)["error"]


def test_a_later_sitting_resumes_the_game_in_its_own_file(tmp_path):
    starts = level_start(two_targets()), level_start(rescored())
    first = Table(tmp_path, *starts)
    first.post("next")
    left = first.play(WINNING_MOVES[0])
    second = Table(tmp_path, *starts)
    assert second.state()["resume"] == 2
    assert second.post("level", level=2) | {"revision": ""} == left | {"revision": ""}
    second.play(WINNING_MOVES[1])
    assert endings(second) == [("won", False)]
    third = Table(tmp_path, *starts)
    assert third.state()["resume"] == 2
    won = third.open("/api/levels").json["levels"][1]
    assert (won["best"], won["rank"], won["in_hand"]) == (4020, 2, None)


def test_only_a_sound_game_of_the_same_level_and_stream_is_resumed(tmp_path):
    level = quick_win()
    table = Table(tmp_path, level_start(level, 5))
    saved = table.play("f2-f1")["saved"]

    def resumes(start):
        return Table(tmp_path, start).state()["resume"] == 1

    assert resumes(level_start(level, 5))
    assert not resumes(level_start(level, 6))
    assert not resumes(level_start(rescored(), 5))
    assert not resumes(Start(level, 5, ("f2-f1",)))
    file = tmp_path / saved
    for broken in (file.read_text("utf-8").replace("f2-f1", "a1-a1"), "{", ""):
        file.write_text(broken, encoding="utf-8")
        assert not resumes(level_start(level, 5))


def test_a_game_that_was_given_up_is_not_resumed(table):
    table.play("f2-f1")
    assert table.post("restart")["resume"] is None
    assert table.post("level", level=1)["moves"] == 0


def test_nor_is_it_by_a_later_sitting(tmp_path):
    first = Table(tmp_path, level_start(quick_win()))
    first.play("f2-f1")
    first.post("restart")
    assert Table(tmp_path, level_start(quick_win())).state()["resume"] is None


def test_two_sittings_that_resume_one_game_cannot_undo_its_result(tmp_path):
    first = Table(tmp_path, level_start(quick_win()))
    first.play(WINNING_MOVES[0])
    second = Table(tmp_path, level_start(quick_win()))
    second.post("level", level=1)
    first.play(WINNING_MOVES[1])
    second.play("b1-c1")
    assert endings(first) == [("won", False), ("playing", True)]


@pytest.mark.parametrize(("spawns", "game_seed"), [("fixed", None), ("fresh", 3)])
@pytest.mark.parametrize("new_sitting", [False, True])
def test_a_hint_marks_every_later_game_on_the_same_spawns(tmp_path, spawns, game_seed, new_sitting):
    start = level_start(quick_win(spawns=spawns), game_seed)
    table = Table(tmp_path, start)
    table.post("hint")
    if new_sitting:
        table = Table(tmp_path, start)
    else:
        table.post("restart")
    table.play(*WINNING_MOVES)
    assert (table.saved()[-1].result["status"], table.saved()[-1].used_hint) == ("won", True)
    assert Table(tmp_path, level_start(start.level, 4)).state()["marks"] == []


def test_a_hint_before_the_first_move_outlasts_the_server(tmp_path):
    Table(tmp_path, level_start(quick_win())).post("hint")
    table = Table(tmp_path, level_start(quick_win()))
    table.post("level", level=table.state()["resume"])
    table.play(*WINNING_MOVES)
    assert [replay.used_hint for replay in table.saved()] == [True]


def test_a_game_from_a_release_without_times_goes_on(tmp_path):
    file = tmp_path / Table(tmp_path, level_start(quick_win())).play(WINNING_MOVES[0])["saved"]
    data = json.loads(file.read_text("utf-8"))
    del data["id"], data["revision"]
    file.write_text(json.dumps(data), encoding="utf-8")
    table = Table(tmp_path, level_start(quick_win()))
    table.post("level", level=1)
    table.post("move", action=WINNING_MOVES[1], time=3)
    assert [(replay.moves, replay.times) for replay in table.saved()] == [(WINNING_MOVES, None)]


@pytest.mark.parametrize(
    ("order", "body"), [("move", {"action": "b1-e5", "time": -1}), ("rate", {"rating": "fun"})]
)
def test_a_bad_time_or_rating_is_refused(table, order, body):
    before = table.play(WINNING_MOVES[0])
    assert list(body)[-1] in table.post(order, status=400, **body)["error"]
    assert table.state() == before


@pytest.mark.parametrize("order", ["undo", "hint"])
def test_without_help_the_server_gives_none(tmp_path, order):
    table = Table(tmp_path, level_start(quick_win()), helps=False)
    table.play(WINNING_MOVES[0])
    assert "no undo and no hints" in table.post(order, status=409)["error"]
