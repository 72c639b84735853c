"""The rules a second time, slowly and plainly. It imports nothing from kaligen."""

from fractions import Fraction

DEFAULT_WEIGHTS = {"C": 24, "H": 24, "S": 24, "P": 24, "E": 4}
DEFAULT_SCORE = {"target4": 1000, "target6": 2000, "group4": 100, "group6": 250, "move": 70}
DEFAULT_SCORE |= {"win": 0, "spare_move": 0, "chain": "multiply", "link": 0}


def name(square):
    return f"{'abcdefghijklmnop'[square[1]]}{square[0] + 1}"


def place(text):
    return int(text[1:]) - 1, ord(text[0]) - ord("a")


class NaiveGame:
    def __init__(self, level, seed):
        rules = level.get("rules", {})
        self.rate = Fraction(str(rules.get("spawn", {}).get("rate", 3)))
        self.weights = rules.get("spawn", {}).get("weights", DEFAULT_WEIGHTS)
        self.points = DEFAULT_SCORE | rules.get("score", {})
        self.special = {"threshold": 600, "clears": 8} | rules.get("special", {})
        self.max_moves = rules.get("max_moves", 500)
        self.height, self.width = len(level["board"]), len(level["board"][0])
        self.board = {
            (r, c): letter for r, row in enumerate(level["board"]) for c, letter in enumerate(row)
        }
        self.targets = [
            {
                (place(target["at"])[0] + r, place(target["at"])[1] + c): kind
                for r, row in enumerate(target["pattern"])
                for c, kind in enumerate(row)
                if kind != "."
            }
            for target in level["targets"]
        ]
        self.state = seed
        self.score = self.moves = self.specials = self.credit = self.link = self.total = 0
        self.rewarded = False

    def draw(self):
        self.state = z = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return divmod(z ^ z >> 31, 2**32)

    def pieces(self):
        return [square for square, letter in self.board.items() if letter in "CHSPE"]

    def is_locked(self, square):
        letter = self.board[square]
        return any(square in target and letter in (target[square], "E") for target in self.targets)

    def loose(self):
        return [square for square in self.pieces() if not self.is_locked(square)]

    def destinations(self, source):
        found, frontier = set(), [source]
        for r, c in frontier:
            for near in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
                if self.board.get(near) == "." and near not in found:
                    found.add(near)
                    frontier.append(near)
        return sorted(found)

    def possible_actions(self):
        moves = [f"{name(a)}-{name(b)}" for a in self.pieces() for b in self.destinations(a)]
        return moves + ["special"] * bool(self.specials and self.loose())

    def status(self):
        if not self.targets:
            return "won"
        if not any(map(self.destinations, self.pieces())) and not (self.specials and self.loose()):
            return "stuck"
        return "timeout" if self.moves >= self.max_moves else "playing"

    def legal_actions(self):
        return self.possible_actions() if self.status() == "playing" else []

    def complete_windows(self):
        for r in range(self.height - 1):
            for c in range(self.width - 1):
                window = [(r, c), (r, c + 1), (r + 1, c), (r + 1, c + 1)]
                letters = [self.board[square] for square in window]
                if (
                    "." not in letters
                    and "_" not in letters
                    and len({letter.upper() for letter in letters} - {"E", "X"}) <= 1
                    and any(letter.isupper() for letter in letters)
                    and not any(map(self.is_locked, window))
                ):
                    yield window

    def clear(self):
        """The points of the targets, the number of windows, and whether anything went."""
        done = [target for target in self.targets if all(map(self.is_locked, target))]
        windows = list(self.complete_windows())
        for squares in done + windows:
            self.board.update(dict.fromkeys(squares, "."))
        self.targets = [target for target in self.targets if target not in done]
        points = sum(self.points[f"target{len(target)}"] for target in done)
        return points, len(windows), bool(done or windows)

    def spawn(self, pieces):
        for _ in range(pieces):
            vacant = [square for square, letter in self.board.items() if letter == "."]
            if not vacant:
                break
            hi, lo = self.draw()
            mark = lo * sum(self.weights.values()) >> 32
            for letter in "CHSPE":
                mark -= self.weights.get(letter, 0)
                if mark < 0:
                    break
            self.board[vacant[hi * len(vacant) >> 32]] = letter
        self.score += self.clear()[0]

    def play(self, action):
        if action == "special":
            self.specials -= 1
            for _ in range(self.special["clears"]):
                if loose := self.loose():
                    self.board[loose[self.draw()[0] * len(loose) >> 32]] = "."
        else:
            self.move(*map(place, action.split("-")))
        while self.targets and not self.pieces() and self.rate > 0:
            self.spawn(1)
        if not self.targets:
            self.score += self.points["win"]
            self.score += self.points["spare_move"] * (self.max_moves - self.moves)

    def move(self, source, destination):
        self.board[destination], self.board[source] = self.board[source], "."
        self.moves += 1
        self.score -= self.points["move"]
        points, windows, is_free = self.clear()
        if is_free:
            points += [0, self.points["group4"], self.points["group6"]][windows]
            self.link += 1
            if self.points["chain"] == "multiply":
                points *= self.link
            if self.link >= 2:
                points += self.points["link"]
            self.score += points
            self.total += points
            if self.link >= 2 and self.total >= self.special["threshold"] and not self.rewarded:
                self.rewarded = True
                self.specials += self.special["clears"] > 0
        else:
            self.link, self.total, self.rewarded = 0, 0, False
            pieces, self.credit = divmod(self.credit + int(self.rate * 1000), 1000)
            self.spawn(pieces)

    def result(self):
        return {
            "status": self.status(),
            "score": self.score,
            "moves": self.moves,
            "targets_left": len(self.targets),
            "specials": self.specials,
            "board": [
                "".join(self.board[r, c] for c in range(self.width)) for r in range(self.height)
            ],
            "legal_actions": len(self.legal_actions()),
        }
