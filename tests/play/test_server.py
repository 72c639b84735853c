import pytest

from kaligen.formats.replay import load_replays, play_replay
from kaligen.play.server import make_app
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import Start, level_start
from tests.play.boards import AWKWARD_NAME, WINNING_MOVES, quick_win, two_targets

ADDRESS = "http://127.0.0.1:5000"


class Table:
    """A session behind its app, called without a socket."""

    def __init__(self, folder, *starts, player="tester"):
        self.replays = open_replay_folder(folder, player)
        self.client = make_app(Session(starts, self.replays)).test_client()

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
        (" " * 1000, 413, "exceeds"),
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
