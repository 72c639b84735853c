"""Levels as Tiled maps. Some tests run the real program: on Debian, apt-get install tiled."""

import base64
import gzip
import json
import os
import shutil
import struct
import subprocess
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pytest
from matplotlib.image import imread

from kaligen import Level, Rules, Target, load_levels, write_levels
from kaligen.drawing.tileset import tileset_pixels
from kaligen.formats.tiled.tiles import TILE_PIXELS, picture
from tests.formats.examples import FULL, SAMPLES

# Gaps, every letter, targets that touch, one with an empty border, and awkward text.
LEVEL = Level(
    name=' <b>"Böss" &\n☃',
    seed=2**32 - 1,
    spawns="fixed",
    theme="tailoring",
    board=("_CHSPE_", "chspx..", ".......", "..C..._", "....h..", "_______"),
    targets=(
        Target("c3", ("CH", "HC")),
        Target("a2", ("..", "SP", "PS", "CC")),
        Target("e3", ("PPS", "C..")),
    ),
    rules=Rules(999.999, (1, 2, 3, 0, 5), win=1_000_000_000, chain="flat", max_moves=33),
    ranks=(-5, 2**40),
    needs=("group", "knot"),
    origin={"profile": "x", "index": 3},
    measured={"par": 4, "ranks": [1, 2]},
    meta={"note": "a\tb\x01 \U0001f600", "list": [None, 1.5, "010"], "data": list(range(40))},
)
zstd = partial(pa.compress, codec="zstd", asbytes=True)
COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd}


@pytest.fixture
def tiled(tmp_path):
    """Run one of Tiled's programs."""
    if not shutil.which("tiled"):
        if os.environ.get("KALIGEN_REQUIRE_TILED") == "1":
            pytest.fail("Tiled is not on PATH, and KALIGEN_REQUIRE_TILED=1 forbids skipping")
        pytest.skip("Tiled is not on PATH (on Debian: apt-get install tiled)")
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"), str(tmp_path))
    variables = {**os.environ, **homes, "QT_QPA_PLATFORM": "offscreen"}

    def run(*arguments):
        done = subprocess.run(arguments, env=variables, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture
def drawn(write):
    """The JSON of a map, in a working folder that has its picture."""
    write_levels([LEVEL], "map.tmj")
    return json.loads(Path("map.tmj").read_bytes())


def saved(data, name="map.tmj"):
    Path(name).write_text(json.dumps(data), encoding="utf-8")
    return name


def layer(data, name):
    return next(each for each in data["layers"] if each["name"] == name)


def encode(data, compression):
    for each in data["layers"]:
        packed = COMPRESSORS[compression](struct.pack(f"<{len(each['data'])}I", *each["data"]))
        each |= {"encoding": "base64", "compression": compression}
        each["data"] = base64.b64encode(packed).decode()


def add_users_work(data):
    """Flipped tiles, another tileset in front, hidden, grouped and reordered layers, and more."""
    ours, blank = data["tilesets"][0], {"x": 0, "y": 0, "opacity": 1, "visible": True}
    theirs = {key: value for key, value in ours.items() if key != "tiles"} | {"name": "mine"}
    ours["firstgid"] += 80
    data["tilesets"].insert(0, theirs)
    for each in data["layers"]:
        each["data"] = [n and (n + 80) | at % 8 << 29 for at, n in enumerate(each["data"])]
    table, targets, pieces = data["layers"]
    targets |= {"visible": False, "name": "Targets"}
    decor = table | {"id": 7, "name": "decor", "data": [3] * len(table["data"])}
    note = {"id": 1, "name": "note", "x": 5, "y": 5, "point": True, "visible": True}
    notes = {"id": 8, "type": "objectgroup", "name": "pieces", "objects": [note], **blank}
    group = {"id": 9, "type": "group", "name": "game", "layers": [targets, table], **blank}
    data["layers"] = [pieces, decor, group, notes]
    data["properties"] += [
        {"name": "music", "type": "string", "value": "boss.ogg"},
        {"name": "tint", "type": "color", "value": ""},
    ]


@pytest.mark.parametrize("name", ["a.tmj", "a.TMX"])
def test_a_level_comes_back_the_same_with_its_picture_beside_it(tmp_path, name):
    write_levels([LEVEL], tmp_path / name)
    assert load_levels(tmp_path / name) == [LEVEL]
    assert (tmp_path / "kali-tailoring.png").read_bytes() == picture("tailoring")


@pytest.mark.parametrize("name", ["full.tmj", "full.tmx"])
def test_the_samples_open(name):
    assert load_levels(SAMPLES / "map" / name) == load_levels(SAMPLES / "level" / "full.json")


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_every_encoding_as_tiled_saves_it(tiled, drawn, compression):
    encode(drawn, compression)
    tiled("tiled", "--export-map", "tmx", saved(drawn), "out.tmx")
    tiled("tiled", "--export-map", "json", "out.tmx", "out.json")
    data = ElementTree.parse("out.tmx").find("layer/data")
    assert (data.get("encoding"), data.get("compression", "")) == ("base64", compression)
    assert load_levels("out.tmx") == load_levels("out.json") == [LEVEL]


def test_an_element_for_each_tile_as_tiled_saves_it(tiled, drawn):
    write_levels([LEVEL], "map.tmx")
    tree = ElementTree.parse("map.tmx")
    for data in tree.iterfind("layer/data"):
        data.extend([ElementTree.Element("tile", gid=n.strip()) for n in data.text.split(",")])
        data.text, data.attrib = "", {}
    tree.write("map.tmx", "utf-8")
    tiled("tiled", "--export-map", "tmx", "map.tmx", "out.tmx")
    assert "<tile/>" in Path("out.tmx").read_text("utf-8")
    assert load_levels("out.tmx") == [LEVEL]


def test_a_users_work_and_an_external_tileset_as_tiled_saves_them(tiled, drawn):
    add_users_work(drawn)
    ours = drawn["tilesets"].pop()
    tiled("tiled", "--export-tileset", "tsx", saved(ours | {"type": "tileset"}, "k.json"), "k.tsx")
    drawn["tilesets"].append({"firstgid": ours["firstgid"], "source": "k.tsx"})
    tiled("tiled", "--export-map", "tmx", saved(drawn), "out.tmx")
    assert 'source="k.tsx"' in Path("out.tmx").read_text("utf-8")
    # The folder has the level twice, and a tileset as .json.
    assert load_levels("out.tmx") == load_levels("map.tmj") == load_levels(".") == [LEVEL]


def test_an_endless_map_is_cut_to_its_table(tiled, drawn):
    for each in drawn["layers"]:
        each["chunks"] = [{"x": -3, "y": 20, "width": 7, "height": 6, "data": each.pop("data")}]
    saved(drawn | {"infinite": True})
    tiled("tiled", "--export-map", "tmx", "map.tmj", "out.tmx")
    tiled("tiled", "--export-map", "json", "map.tmj", "out.tmj")
    cut = replace(LEVEL, board=LEVEL.board[:-1])
    assert load_levels("out.tmx") == load_levels("out.tmj") == [cut]


def test_tiled_draws_each_square_with_our_art(tiled, drawn):
    tiled("tmxrasterizer", "--no-smoothing", "map.tmj", "map.png")
    pixels = imread("map.png")
    assert pixels.shape == (6 * TILE_PIXELS, 7 * TILE_PIXELS, 4)

    def colour(row, column, down=32):
        return pixels[row * TILE_PIXELS + down, column * TILE_PIXELS + 2 + 10 * (down == 32)]

    assert colour(0, 0)[3] == colour(5, 3)[3] == 0  # gaps
    # A piece's face, and the frame of a target square, have their kind's colour: C red, H blue.
    assert (colour(0, 1)[:3].argmax(), colour(0, 2)[:3].argmax()) == (0, 2)
    assert (colour(2, 2, 40)[:3].argmax(), colour(2, 3, 40)[:3].argmax()) == (0, 2)


@pytest.mark.parametrize("theme", ["furnishing", "tailoring"])
def test_the_stored_picture_is_todays_art(write, theme):
    stored = imread(write("tiles.png", picture(theme)))
    far_off = np.abs(stored - tileset_pixels(theme) / 255).max(axis=2) > 0.1
    assert far_off.mean() < 0.005, "run: python -m kaligen.drawing.tileset"


@pytest.mark.parametrize(
    ("name", "square", "number", "words"),
    [
        ("pieces", 16, 17, "layer pieces, square c3 (2, 2 in Tiled): a stray tile: target 1 C"),
        ("table", 8, 3, "layer table, square b2 (1, 1 in Tiled): a stray tile: piece C belongs"),
        ("pieces", 6, 11, "layer pieces, square g1 (6, 0 in Tiled): a stray tile: knot c lies"),
        ("pieces", 14, 500, "layer pieces, square a3 (0, 2 in Tiled): a stray tile: it has no"),
        ("targets", 1, 17, "layer targets, square b1 (1, 0 in Tiled): a stray tile: it touches"),
        ("targets", 9, 17, "layer targets, square c2 (2, 1 in Tiled): the target there has 5"),
    ],
)
def test_a_stray_tile_is_named(drawn, refusal, name, square, number, words):
    layer(drawn, name)["data"][square] = number
    assert f"map.tmj: {words}" in refusal(load_levels, saved(drawn))


def test_targets_that_do_not_touch_may_share_a_number(drawn):
    targets = layer(drawn, "targets")
    targets["data"] = [n - 4 if n > 24 else n * (n > 20) for n in targets["data"]]
    (level,) = load_levels(saved(drawn))
    assert level.targets == LEVEL.targets[1:]


def test_a_tile_means_what_its_property_says(drawn, refusal):
    (meaning,) = drawn["tilesets"][0]["tiles"][2]["properties"]
    meaning["value"] = " Knot  P"
    assert load_levels(saved(drawn))[0].board[0] == "_pHSPE_"
    meaning["value"] = "saw"
    assert 'its kali property is "saw"' in refusal(load_levels, saved(drawn))


def prop(name, value, kind="string"):
    def change(data):
        data["properties"] = [each for each in data["properties"] if each["name"] != name]
        data["properties"].append({"name": name, "type": kind, "value": value})

    return change


def bomb(data, compression):
    layer(data, "table")["data"] = [0] * 1_100_000
    encode(data, compression)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (prop("spawn.rate", "-1"), "rules.spawn.rate: found"),
        (prop("spawn.rat", "1"), "Did you mean"),
        (prop("max_move", "1"), "Did you mean max_moves"),
        (prop("meta", "{oops"), "meta: "),
        (prop("format", "kali-level/99"), "newer"),
        (lambda data: data["layers"].pop(), "no tile layer named pieces"),
        (lambda data: data["layers"].append(data["layers"][0]), "2 tile layers named table"),
        (lambda data: data["layers"][0]["data"].pop(), "41 tiles for 7 by 6"),
        (lambda data: data["layers"][0].update(encoding="base64", data="?A"), "layer table cannot"),
        (lambda data: data.update(tilesets=[{"firstgid": 1, "source": "a.tsx"}]), "is missing"),
        (lambda data: data.update(orientation="hexagonal"), "orthogonal"),
        (lambda data: data.update(type="tileset"), "no Tiled map"),
        (partial(bomb, compression="zlib"), "far more than a board"),
        (partial(bomb, compression="zstd"), "far more than a board"),
        (
            lambda data: data["layers"][0].update(
                encoding="base64", compression="zstd", data="AAAA"
            ),
            "layer table cannot",
        ),
        (lambda data: data["layers"][2].update(offsety=32), "offset by 0, 32 pixels"),
        (prop("max_moves", "a.ogg", "file"), 'cannot have the type "file"'),
        (prop("ranks", {"gold": 9}, "class"), 'cannot have the type "class"'),
        (prop("spawn", {"rate": 1.5}, "class"), "given twice, as 999.999 and as 1.5"),
        (prop("spawn", {"rat": 1.5}, "class"), "Did you mean spawn.rate"),
    ],
)
def test_a_faulty_map_is_refused_with_its_cause(drawn, refusal, change, words):
    change(drawn)
    message = refusal(load_levels, saved(drawn))
    assert message.startswith("map.tmj")
    assert words in message


def test_truncated_xml_is_refused_with_its_line(write, refusal):
    text = (SAMPLES / "map" / "full.tmx").read_text("utf-8")
    cut = "".join(text.splitlines(keepends=True)[:9])
    assert "a.tmx, line 9: not valid XML" in refusal(load_levels, write("a.tmx", cut))


def test_a_folder_of_maps_is_a_source_and_edits_in_it_are_safe(kaligen, write):
    source = SAMPLES / "level" / "pack.jsonl"
    kaligen("pack", source, "--as", "tiled", "--out", "maps")
    assert load_levels("maps") == load_levels(source)
    assert len(list(Path("maps").glob("kali-*.png"))) == 2
    kaligen("validate", "maps")
    kaligen("show", "maps/second.tmj")

    write("maps/kali-furnishing.png", b"repainted")
    kaligen("pack", source, "--level", 1, "--as", "tiled", "--out", "maps", "--force")
    assert Path("maps/kali-furnishing.png").read_bytes() == b"repainted"
    data = json.loads(Path("maps/café.tmj").read_bytes())
    add_users_work(data)
    saved(data, "maps/café.tmj")
    again = kaligen("pack", source, "--as", "tiled", "--out", "maps", "--force", status=2)
    assert "in the way" in again.stderr


def test_remeasuring_a_map_in_place_keeps_the_users_work(kaligen, write):
    kaligen("pack", write("full.json", FULL), "--out", "map.tmj")
    data = json.loads(Path("map.tmj").read_bytes())
    layer(data, "pieces")["data"][7] = 0
    add_users_work(data)
    kaligen("validate", saved(data), status=1)
    kaligen("pack", "map.tmj", "--remeasure", "--jobs", 1, "--out", "map.tmj", "--force")
    kaligen("validate", "map.tmj")
    after = json.loads(Path("map.tmj").read_bytes())
    assert after["properties"][-2:] == data["properties"][-2:]
    assert after | {"properties": []} == data | {"properties": []}
    assert load_levels("map.tmj")[0].measured["par"] == 1


def test_new_rules_for_a_tmx_keep_the_users_work(kaligen, write):
    text = (SAMPLES / "map" / "full.tmx").read_text("utf-8")
    write("a.tmx", text.replace("</map>", '<objectgroup name="notes"/></map>'))
    kaligen("pack", "a.tmx", "--out", "a.tmx")
    kaligen("pack", "a.tmx", "--set", "max_moves=9", "--out", "a.tmx", "--force")
    assert load_levels("a.tmx")[0].rules.max_moves == 9
    assert 'name="notes"' in Path("a.tmx").read_text("utf-8")


def test_a_redrawn_level_never_takes_the_designer_s_own_layers_with_it(kaligen):
    kaligen("pack", "easy", "--level", 1, "--out", "one.tmj")
    data = json.loads(Path("one.tmj").read_bytes())
    data["layers"].append({"id": 9, "type": "objectgroup", "name": "notes", "objects": []})
    Path("one.tmj").write_text(text := json.dumps(data), encoding="utf-8")
    other = ("pack", "easy", "--level", 2, "--out", "one.tmj", "--force")
    assert '"notes"' in kaligen(*other, status=2).stderr
    assert Path("one.tmj").read_text(encoding="utf-8") == text

    data["properties"].append({"name": "ranks", "type": "string", "value": "1,500"})
    Path("one.tmj").write_text(json.dumps(data), encoding="utf-8")
    assert "could mark thousands" in kaligen("show", "one.tmj", status=2).stderr


# Each type that kaligen does not write. Two have names that begin like a rule's.
OWN_PROPERTIES = {
    "music": '<property name="music" type="file" value="calm.ogg" />',
    "sky": '<property name="sky" type="color" value="#ff336699" />',
    "door": '<property name="door" type="object" value="0" />',
    "spawn.sound": '<property name="spawn.sound" type="file" value="pop.ogg" />',
    "score.tags": '<property name="score.tags" type="list"><item value="a" /></property>',
    "boss": '<property name="boss" type="class" propertytype="Boss"><properties>'
    '<property name="health" type="int" value="3" /></properties></property>',
}
SPAWN = (
    '<property name="spawn" type="class" propertytype="Spawn"><properties>'
    '<property name="rate" type="float" value="1.5" /><property name="sound" value="pop" />'
    "</properties></property>"
)
RANKS = '<property name="ranks" type="list">{}</property>'.format(
    "".join(f'<item type="int" value="{score}" />' for score in (3000, 6000, 9000))
)


def tmx_with(*properties, without=()):
    write_levels([LEVEL], "map.tmx")
    tree = ElementTree.parse("map.tmx")
    holder = tree.find("properties")
    holder[:] = [it for it in holder if not it.get("name").startswith(without)]
    holder.extend(map(ElementTree.fromstring, properties))
    tree.write("map.tmx", "utf-8")
    return "map.tmx"


def xml_property(name):
    (found,) = ElementTree.parse("map.tmx").findall(f"properties/property[@name='{name}']")
    return ElementTree.canonicalize(ElementTree.tostring(found), strip_text=True)


@pytest.mark.parametrize("name", OWN_PROPERTIES)
def test_a_property_of_any_type_is_never_lost(kaligen, name):
    path = tmx_with(OWN_PROPERTIES[name])
    before = xml_property(name)
    other = kaligen("pack", SAMPLES / "level" / "full.json", "--out", path, "--force", status=2)
    assert f'holds "{name}"' in other.stderr
    kaligen("pack", path, "--set", "max_moves=9", "--out", path, "--force")
    assert xml_property(name) == before
    assert load_levels(path)[0].rules == replace(LEVEL.rules, max_moves=9)


@pytest.mark.parametrize("part", ["layers", "tilesets"])
def test_nor_is_a_property_of_a_layer_or_a_tileset(kaligen, drawn, part):
    drawn[part][0]["properties"] = [{"name": "sky", "type": "color", "value": "#ff336699"}]
    other = ("pack", SAMPLES / "level" / "full.json", "--out", saved(drawn), "--force")
    assert 'holds "sky"' in kaligen(*other, status=2).stderr


def test_a_class_and_a_list_are_read_and_keep_their_form(kaligen):
    path = tmx_with(SPAWN, RANKS, without=("spawn.rate", "ranks"))
    (level,) = load_levels(path)
    assert (level.rules.spawn_rate, level.ranks) == (1.5, (3000, 6000, 9000))
    before = xml_property("spawn"), xml_property("ranks")
    kaligen("pack", path, "--set", "spawn.rate=2.5", "--out", path, "--force")
    assert xml_property("spawn") == before[0].replace("1.5", "2.5")
    assert xml_property("ranks") == before[1]
    assert load_levels(path) == [replace(level, rules=replace(level.rules, spawn_rate=2.5))]


def test_a_class_and_a_list_in_the_json(kaligen, drawn):
    drawn["properties"] = [it for it in drawn["properties"] if not it["name"].startswith("spawn.")]
    spawn = {"rate": 1.5, "weights": dict(zip("CHSPE", (5, 4, 3, 2, 1), strict=True)), "x": 7}
    prop("spawn", spawn, "class")(drawn)
    prop("ranks", [{"type": "int", "value": it} for it in (300, 600)], "list")(drawn)
    kaligen("pack", saved(drawn), "--set", "spawn.weights.C=9", "--out", "map.tmj", "--force")
    (level,) = load_levels("map.tmj")
    assert (level.rules.spawn_rate, level.rules.weights) == (1.5, (9, 4, 3, 2, 1))
    assert level.ranks == (300, 600)
    spawn["weights"]["C"] = 9
    assert json.loads(Path("map.tmj").read_bytes())["properties"][-2:] == drawn["properties"][-2:]


def test_what_a_class_leaves_to_its_defaults_is_warned_of(write):
    with pytest.warns(UserWarning, match=r"the class spawn does not set spawn\.weights\. "):
        assert load_levels(tmx_with(SPAWN, without="spawn."))[0].rules.spawn_rate == 1.5


@pytest.mark.parametrize(("grid", "x", "y"), [("orthogonal", 64, -128), ("isometric", 96, -32)])
def test_offsets_put_tiles_where_tiled_draws_them(tiled, drawn, grid, x, y):
    drawn["orientation"] = grid
    tiled("tmxrasterizer", "--no-smoothing", saved(drawn), "plain.png")
    # The pieces are painted two rows down and a column to the left, and offset to undo that.
    pieces = drawn["layers"].pop()
    pieces["chunks"] = [{"x": -1, "y": 2, "width": 7, "height": 6, "data": pieces.pop("data")}]
    pieces |= {"offsetx": x - 10.5, "offsety": 0}
    group = {"type": "group", "name": "g", "offsetx": 10.5, "offsety": y, "layers": [pieces]}
    drawn["layers"].append(group | {"opacity": 1, "visible": True})
    tiled("tiled", "--export-map", "tmx", saved(drawn | {"infinite": True}), "out.tmx")
    assert load_levels("map.tmj") == load_levels("out.tmx") == [LEVEL]
    tiled("tmxrasterizer", "--no-smoothing", "map.tmj", "moved.png")
    plain, moved = (image[image[..., 3] > 0] for image in map(imread, ("plain.png", "moved.png")))
    assert np.array_equal(plain, moved)


@pytest.mark.parametrize("written", [float, str])
def test_tile_numbers_as_a_script_writes_them(drawn, written):
    for each in drawn["layers"]:
        each["data"] = [*map(written, each["data"])]
    assert load_levels(saved(drawn)) == [LEVEL]


def test_an_offset_that_strands_tiles_is_named(drawn, refusal):
    layer(drawn, "pieces")["offsety"] = 64 * 6
    assert "where the Offset of layer pieces puts them" in refusal(load_levels, saved(drawn))


@pytest.mark.parametrize("suffix", ["tmj", "tmx"])
def test_kalis_tiles_outside_its_layers_are_warned_of_once(kaligen, tiled, drawn, suffix):
    tileset = saved(drawn["tilesets"][0] | {"type": "tileset"}, "k.tsj")
    template = {"tileset": {"firstgid": 1, "source": tileset}, "object": {"gid": 4}}
    objects = [{"gid": 3 | 1 << 31}, {"template": saved(template | {"type": "template"}, "t.tj")}]
    drawn["layers"] += [
        layer(drawn, "pieces") | {"name": "Copy", "data": [3] + [0] * 41},
        {"type": "objectgroup", "name": "things", "objects": [*objects, {"point": True}]},
    ]
    tiled("tiled", "--export-map", "tmx", saved(drawn), "map.tmx")
    copy, things = kaligen("show", f"map.{suffix}").stderr.splitlines()
    assert """layer "Copy" has 1 of Kali's tiles, which the level leaves out""" in copy
    assert """layer "things" has 2 of Kali's tiles, placed as objects""" in things
