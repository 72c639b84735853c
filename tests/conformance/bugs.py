"""Bugs that a port could have, to plant in the naive twin by replacing a piece of its source.

Each is listed under the case of the kit that is meant to catch it.
"""

PIECES = 'if letter in "CHSPE"]'
STEPS = "((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1))"
PASSABLE = 'self.board.get(near) == "."'
FITS = 'letter in (target[square], "E")'
ONE_KIND = 'len({letter.upper() for letter in letters} - {"E", "X"}) <= 1'
NOT_ALL_KNOTS = "any(letter.isupper() for letter in letters)"
NO_LOCKED = "not any(map(self.is_locked, window))"
GROUPS = '[0, self.points["group4"], self.points["group6"]]'
EMPTYING = 'self.board.update(dict.fromkeys(squares, "."))'
VACANT = 'if letter == "."]'
FULL = "if not vacant:\n                break"
LINK = 'points += self.points["link"]'
EARNS = 'self.link >= 2 and self.total >= self.special["threshold"] and not self.rewarded'
CHAIN_ENDS = "self.link, self.total, self.rewarded = 0, 0, False"
CREDIT = "divmod(self.credit + int(self.rate * 1000), 1000)"
SPAWN_CLEARS = "self.score += self.clear()[0]"
SPENDS = "self.specials -= 1"
REFILLS = "while self.targets and not self.pieces() and self.rate > 0:"
REFILL = "self.spawn(1)"
STUCK = "not any(map(self.destinations, self.pieces())) and not (self.specials and self.loose())"
TIMED_OUT = "self.moves >= self.max_moves"
WON = 'if not self.targets:\n            return "won"'
WIN_BONUS = "if not self.targets:\n            self.score +="
ALLOWED = 'if self.status() == "playing" else []'
MULTIPLIES = "points *= self.link"
COSTS = 'self.score -= self.points["move"]'
CROSSES_GAPS = 'frontier += [near] * (self.board.get(near) == "_" and near not in frontier)'

BUGS = [
    ("a-move-costs-points", COSTS, 'self.score = max(0, self.score - self.points["move"])'),
    ("a-path-may-wind", "frontier.append(near)", "frontier += [near] * (len(found) < 4)"),
    ("no-diagonal-steps", STEPS, f"(*{STEPS}, (r + 1, c + 1))"),
    ("the-edges-do-not-wrap", STEPS, f"(*{STEPS}, (r, (c + 1) % self.width))"),
    ("pieces-block-paths", PASSABLE, 'self.board.get(near, "x") in ".H"'),
    ("knots-never-move", "for a in self.pieces()", 'for a in self.board if self.board[a] != "."'),
    ("an-embellishment-is-a-piece", PIECES, 'if letter in "CHSP"]'),
    ("a-target-square-is-empty", PASSABLE, f"{PASSABLE} and near not in self.targets[0]"),
    (
        "a-target-of-four",
        "if not self.targets:\n            return",
        "if self.score > 0:\n            return",
    ),
    ("a-target-of-six", 'f"target{len(target)}"', '"target4"'),
    ("a-target-of-any-shape", 'if kind != "."', "if kind"),
    ("a-target-wants-the-right-kinds", FITS, "letter.isupper()"),
    ("an-embellishment-fits-a-target", FITS, "letter == target[square]"),
    ("a-locked-piece-can-move", "for a in self.pieces()", "for a in self.loose()"),
    ("knots-do-not-lock", FITS, 'letter.upper() in (target[square], "E", "X")'),
    ("a-finished-target-leaves-ordinary-squares", "if target not in done]", "if target]"),
    ("a-group-in-the-far-corner", "range(self.width - 1)", "range(self.width - 2)"),
    ("a-line-is-no-group", ONE_KIND, ONE_KIND.replace("<= 1", "<= 2")),
    ("a-group-of-six", GROUPS, GROUPS.replace("group6", "group4")),
    ("an-upright-group-of-six", "list(self.complete_windows())", "[*self.complete_windows()][:1]"),
    ("an-embellishment-fits-a-group", '{"E", "X"}', '{"X"}'),
    ("a-group-of-embellishments", ONE_KIND, ONE_KIND.replace("<= 1", "== 1")),
    (
        "a-knot-clears-with-its-kind",
        EMPTYING,
        'self.board |= {s: "." for s in squares if self.board[s].isupper()}',
    ),
    (
        "a-knot-of-another-kind",
        '{"E", "X"}',
        '{"E", "X"} - {k.upper() for k in letters if k.islower()}',
    ),
    ("a-plain-knot-fits-any-kind", '{"E", "X"}', '{"E"}'),
    ("knots-alone-never-clear", NOT_ALL_KNOTS, "True"),
    ("a-locked-piece-is-in-no-group", NO_LOCKED, "True"),
    ("a-group-on-a-target", NO_LOCKED, "not any(s in t for s in window for t in self.targets)"),
    ("clearing-finds-all-first", NO_LOCKED, "not all(map(self.is_locked, window))"),
    ("a-gap-blocks-paths", PASSABLE, 'self.board.get(near, "x") in "._"'),
    (
        "a-gap-is-in-no-group",
        f'"_" not in letters\n                    and {ONE_KIND}',
        ONE_KIND.replace('"X"', '"X", "_"'),
    ),
    ("nothing-spawns-on-a-gap", VACANT, 'if letter in "._"]'),
    ("a-chain-multiplies", "points *= self.link", "points *= 2 ** (self.link - 1)"),
    ("a-chain-multiplies", "self.link += 1", 'self.link += 1; self.score += self.points["move"]'),
    ("a-quiet-move-ends-the-chain", CHAIN_ENDS, "self.total, self.rewarded = 0, False"),
    ("a-flat-chain", 'self.points["chain"] == "multiply"', "True"),
    ("a-link-bonus", LINK, f"{LINK} * self.link"),
    ("a-link-bonus", "if self.link >= 2:", "if self.link >= 1:"),
    ("a-link-bonus-in-a-flat-chain", LINK, f'{LINK} * (self.points["chain"] != "flat")'),
    ("a-target-is-a-link", "points *= self.link", "points *= self.link if windows else 1"),
    (
        "scores-outgrow-32-bits",
        '"score": self.score',
        '"score": (self.score + 2**31) % 2**32 - 2**31',
    ),
    ("a-special-move-at-the-threshold", "self.total >= self.special", "self.total > self.special"),
    ("a-special-move-at-the-threshold", "self.total += points", "self.total += points - 70"),
    ("no-special-move-below-the-threshold", 'self.special["threshold"]', "600"),
    ("one-special-move-from-the-second-link", EARNS, EARNS.removeprefix("self.link >= 2 and ")),
    ("one-special-move-from-the-second-link", "self.rewarded = True", "pass"),
    ("the-threshold-in-a-flat-chain", "self.total += points", "self.total += 100 * self.link"),
    (
        "the-link-bonus-counts-towards-the-threshold",
        "self.total += points",
        'self.total += points - self.points["link"] * (self.link > 1)',
    ),
    ("each-chain-starts-from-nothing", CHAIN_ENDS, "self.link, self.rewarded = 0, False"),
    ("special-moves-add-up", 'self.specials += self.special["clears"] > 0', "self.specials = 1"),
    ("special-moves-turned-off", 'self.special["clears"] > 0', "1"),
    ("pieces-spawn", "hi, lo = self.draw()", "lo, hi = self.draw()"),
    ("pieces-spawn", "hi, lo = self.draw()", "hi, lo = self.draw()[0], self.draw()[1]"),
    ("pieces-spawn", "hi * len(vacant) >> 32", "hi % len(vacant)"),
    ("pieces-spawn", "self.board[vacant[", "self.board[sorted(vacant, key=lambda s: s[::-1])["),
    ("the-games-seed-starts-the-stream", "self.state = seed", 'self.state = level["seed"]'),
    (
        "the-games-seed-starts-the-stream",
        "self.state = seed",
        "self.state = seed - (seed >> 31 << 32)",
    ),
    ("weights-pick-the-letter", "if mark < 0:", "if mark <= 0:"),
    (
        "large-weights",
        "mark = lo * sum(self.weights.values()) >>",
        "mark = lo * sum(self.weights.values()) % 2**48 >>",
    ),
    (
        "spawns-land-on-any-empty-square",
        VACANT,
        'if letter == "." and square not in self.targets[0]]',
    ),
    ("a-fractional-rate", CREDIT, "round(self.rate), 0"),
    ("the-credit-is-exact", CREDIT, "(int(c := self.credit + float(self.rate)), c % 1)"),
    ("the-rate-is-rounded", "int(self.rate * 1000)", "int(float(self.rate) * 1000)"),
    ("a-gap-is-no-kind", '"_" not in letters', "True"),
    ("a-free-move-spawns-nothing", "self.link += 1", "self.link += 1; self.credit = 0"),
    (
        "spawned-groups-score-nothing",
        SPAWN_CLEARS,
        "p, w, _ = self.clear(); self.score += p + 100 * w",
    ),
    (
        "spawned-groups-score-nothing",
        SPAWN_CLEARS,
        "p, _, f = self.clear(); self.score += p; self.link += f",
    ),
    (
        "the-board-clears-once-after-the-last-spawn",
        f"\n        {SPAWN_CLEARS}",
        f"\n            {SPAWN_CLEARS}",
    ),
    ("a-spawn-finishes-a-target", SPAWN_CLEARS, "self.clear()"),
    (
        "spawns-without-room-are-dropped",
        FULL,
        "if not vacant:\n                self.draw(); continue",
    ),
    (
        "spawns-without-room-are-dropped",
        FULL,
        "if not vacant:\n                self.credit += 1000; continue",
    ),
    ("the-largest-board", "int(text[1:])", "int(text[1])"),
    ("the-special-move-removes-pieces", SPENDS, "pass"),
    ("the-special-move-removes-pieces", SPENDS, f"{SPENDS}; self.moves += 1"),
    ("the-special-move-removes-pieces", "loose[self.draw()[0]", "loose[self.draw()[1]"),
    ("the-special-move-spares-locked-pieces", "loose := self.loose()", "loose := self.pieces()"),
    (
        "the-last-removal-takes-a-draw",
        "self.draw()[0] * len(loose) >> 32",
        "len(loose) > 1 and self.draw()[0] * len(loose) >> 32",
    ),
    ("the-special-move-keeps-the-chain", SPENDS, f"{SPENDS}; self.link = 0"),
    ("the-special-move-keeps-the-chain", SPENDS, f"{SPENDS}; self.rewarded = False"),
    ("the-special-move-spawns-nothing", SPENDS, f"{SPENDS}; self.credit = 0"),
    ("a-refill", REFILLS, "while False:"),
    ("a-refill", REFILL, "self.spawn(max(1, int(self.rate)))"),
    ("no-refill-without-spawns", " and self.rate > 0:", ":"),
    ("no-refill-beside-a-locked-piece", REFILLS, REFILLS.replace("pieces", "loose")),
    ("a-refill-may-repeat", REFILLS, REFILLS.replace("while", "if")),
    ("a-refill-keeps-the-chain", REFILL, f"{REFILL}; self.link = 0"),
    ("a-refill-keeps-the-credit", REFILL, f"{REFILL}; self.credit = 0"),
    ("a-refill-after-the-special-move", REFILLS, REFILLS.replace(":", ' and action != "special":')),
    ("a-win", REFILLS, REFILLS.replace("self.targets and ", "")),
    ("a-win-on-the-last-move", WON, WON.replace(":", f" and not {TIMED_OUT}:")),
    ("the-bonuses-for-a-win", "(self.max_moves - self.moves)", "(self.max_moves - self.moves + 1)"),
    ("a-win-by-a-spawn", WIN_BONUS, WIN_BONUS.replace(":", " and self.link:")),
    (
        "a-win-earns-no-special-move",
        "self.total += points",
        'self.total += points + self.points["win"] * (not self.targets)',
    ),
    ("a-timeout", TIMED_OUT, "False"),
    ("a-timeout", TIMED_OUT, "self.moves > self.max_moves"),
    ("a-timeout", WIN_BONUS, WIN_BONUS.replace("not self.targets", 'self.status() != "playing"')),
    ("stuck-on-a-full-board", STUCK, "False"),
    ("stuck-beside-empty-squares", STUCK, '"." not in self.board.values()'),
    ("stuck-comes-before-timeout", STUCK, f"{STUCK} and not {TIMED_OUT}"),
    ("a-special-move-keeps-a-game-going", STUCK, STUCK.partition(" and ")[0]),
    ("stuck-with-a-special-move", STUCK, STUCK.replace(" and self.loose()", "")),
    ("stuck-from-the-start", STUCK, f"self.moves and {STUCK}"),
    (
        "a-locked-embellishment-is-in-no-group",
        NO_LOCKED,
        'not any(self.is_locked(it) and self.board[it] != "E" for it in window)',
    ),
    *(
        (
            "the-points-are-the-levels-own",
            'rules.get("score", {})',
            f'rules.get("score", {{}}) | {it}',
        )
        for it in ({"target4": 1000}, {"target6": 2000}, {"group6": 250}, {"move": 70})
    ),
    ("the-points-are-the-levels-own", MULTIPLIES, f"{MULTIPLIES} if windows < 2 else 1"),
    ("a-long-chain", MULTIPLIES, "points *= min(self.link, 7)"),
    ("special-moves-have-no-limit", EARNS, f"{EARNS} and self.specials < 3"),
    ("a-spawn-finishes-a-target-of-six", SPAWN_CLEARS, "self.score += min(self.clear()[0], 1000)"),
    ("spawns-finish-two-targets-at-once", "windows = list(", "del done[1:]; windows = list("),
    (
        "a-spawned-target-is-in-no-chain",
        SPAWN_CLEARS,
        "self.total += self.clear()[0]; self.score += self.total",
    ),
    ("dropped-spawns-keep-the-credit", FULL, FULL.replace("break", "self.credit = 0; break")),
    ("the-special-move-keeps-the-chains-points", SPENDS, f"{SPENDS}; self.total = 0"),
    ("a-refill-on-the-last-move", REFILLS, f"{REFILLS[:-1]} and not {TIMED_OUT}:"),
    ("staying-put", "return sorted(found)", "return sorted(found | {source})"),
    ("across-a-gap", f"if {PASSABLE}", f"{CROSSES_GAPS}\n                if {PASSABLE}"),
    (
        "a-special-move-without-a-loose-piece",
        "bool(self.specials and self.loose())",
        "bool(self.specials)",
    ),
    ("a-move-after-a-win", ALLOWED, 'if self.status() in ("playing", "won") else []'),
    (
        "a-special-move-after-a-timeout",
        ALLOWED,
        'if self.status() == "playing" else ["special"] * bool(self.specials)',
    ),
]
