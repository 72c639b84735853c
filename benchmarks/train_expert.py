"""Train the expert's network by self-play, from nothing, and store it.

    python -m benchmarks.train_expert --write

The network learns by TD(lambda) the chance of a win from each position before its spawn, discounted
for each move. It plays only levels generated here, never the packs in `tests/cases`. It uses one
core and no linear algebra library. Afterwards raise PLAYERS_VERSION, and run `benchmarks.ladder`.
"""

import argparse
import time
from collections import deque
from pathlib import Path

import numba
import numpy as np

from benchmarks.workloads import profile_like
from kaligen.engine import rules
from kaligen.engine.jit.bits import NARROW, WIDE, nothing
from kaligen.engine.jit.slots import on_stack
from kaligen.engine.level import GAP, MAX_SIDE, MAX_TARGETS
from kaligen.engine.records import is_wide
from kaligen.engine.seeds import seed_key
from kaligen.engine.setup import set_up
from kaligen.engine.state import PLAYING, WON, Counters, Position
from kaligen.engine.stream import below, mix
from kaligen.generate import generate_records
from kaligen.players import load_player
from kaligen.players.expert import afterstate, choose_expertly
from kaligen.players.features import FEATURE_COUNT, features
from kaligen.players.network import (
    HIDDEN,
    LOG_ODDS_UNIT,
    NETWORK_FILE,
    ONE_BITS,
    STEPS,
    expanded,
    network_value,
)
from kaligen.players.player import QUICK_BREADTH
from kaligen.players.policies import CERTAIN, ExpertPolicy

DISCOUNT = 0.997  # for each move, so that the player does not dawdle where it is sure to win
TRACE = 0.7  # lambda
LONGEST_GAME = 250
WEIGHT_DECAY = 0.1
BATCH = 512
BATCHES = 120  # in each round
ROUNDS_REMEMBERED = 40
APPRENTICE_ROUNDS = 40  # in which the greedy player hands over to the network
# Keeps the sum of the output's terms within 32 bits.
LARGEST_OUTPUT_WEIGHT = 4

ODD = {"knots__density": [0, 0.16], "targets__six_square_share": [0, 0.6]}
AWKWARD = {**ODD, "knots__on_targets": True, "targets__shape": "free"}
NEW_SCORE = {"score__chain": "flat", "score__link": 120, "score__group4": 50}
NEW_SCORE |= {"score__group6": 100, "special__threshold": 350}


def board(sides, pieces, targets):
    sizes = {"board__width": sides, "board__height": sides}
    return {**sizes, "board__pieces": pieces, "targets__count": targets}


# Each profile's settings, and its games in a round. Most are hard, where a choice matters.
MIX = (
    (80, {"spawn__rate": [3.5, 5]}),
    (50, {"spawn__rate": [3.5, 5], **NEW_SCORE}),
    (60, {**ODD, **board([7, 8], [6, 24], [1, 5]), "spawn__rate": [2, 6.5]}),
    (20, {**ODD, **board(8, [6, 24], [2, 6]), "spawn__rate": [2, 5], "special__clears": 0}),
    (10, {**ODD, **board(8, 12, [2, 5]), "spawn__rate": [3, 6], "special__clears": 4}),
    (10, {**ODD, **board(8, [6, 36], [1, 2]), "spawn__rate": [4, 12]}),
    (10, {"spawn__rate": [4, 7], "spawn__embellishment_chance": 0.15}),
    (10, {"spawn__rate": [3, 5], "spawn__embellishment_chance": 0, "knots__plain_share": 0.5}),
    (40, {**AWKWARD, **board([7, 8], [6, 24], [1, 4]), "spawn__rate": [1, 4.5]}),
    (20, {**AWKWARD, **board([6, 8], [8, 18], 2), "spawn__rate": [0.1, 2]}),
    (50, {**ODD, **board([5, 7], [4, 11], [1, 2]), "spawn__rate": [0.5, 6]}),
    (30, {**AWKWARD, **board([5, 6], [4, 11], [1, 2]), "spawn__rate": [0.5, 4]}),
    (50, {**ODD, **board([4, 5], [2, 7], 1), "spawn__rate": [0.2, 6]}),
    (20, {**AWKWARD, **board([4, 5], [2, 7], 1), "spawn__rate": [0.2, 3]}),
    (5, {**ODD, **board([9, 12], [10, 30], [3, 7]), "spawn__rate": [2, 8]}),
    (3, {**AWKWARD, **board([9, 12], [10, 30], [2, 6]), "spawn__rate": [1, 6]}),
    (1, {**ODD, **board([13, 16], [12, 60], [3, 14]), "spawn__rate": [2, 9]}),
    (1, {**AWKWARD, **board([13, 16], [12, 60], [3, 10]), "spawn__rate": [1, 7]}),
)
PROFILES = [(games, profile_like("heavy", **settings)) for games, settings in MIX]

# Each count lies between two steps, this far towards the upper one.
COUNTS = np.arange(STEPS[-1] + 1)
LOWER = np.searchsorted(STEPS, COUNTS, "right").clip(max=len(STEPS) - 1) - 1
TOWARDS = ((COUNTS - np.take(STEPS, LOWER)) / np.diff(STEPS)[LOWER]).astype(np.float32)


def levels_for(seed, number):
    parts = [
        generate_records(profile, seed, number * games, games, f"train {index}")
        for index, (games, profile) in enumerate(PROFILES)
    ]
    levels = np.concatenate(parts)
    # A fifth have a tight limit: from a half to two and a half moves for each target square.
    squares = np.count_nonzero(levels["asks"], axis=(1, 2))
    tight = 1 + squares * (5 + levels["seed"] // 5 % 21) // 10
    levels["rules"]["max_moves"] = np.where(levels["seed"] % 5, 2 * LONGEST_GAME, tight)
    # In an eighth, the knots beside the targets are gaps.
    knots = (levels["letters"] >= ord("a")) & (levels["asks"] == 0)
    levels["letters"][knots & (levels["seed"] % 8 == 0).reshape(-1, 1, 1)] = ord(GAP)
    return levels


@numba.njit(error_model="numpy")
def chance(log_odds):
    return 1 / (1 + np.exp(-log_odds))


@numba.njit(error_model="numpy")
def self_play(width, levels, policy, key, seen, aims, won):
    """Play each level once. Gives the number of positions written to `seen`, with their `aims`."""
    targets = on_stack(nothing(width), MAX_TARGETS)
    size = 0
    for index in range(len(levels)):
        setup, position = set_up(levels[index], targets)
        spawns, own, start = mix(key, 2 * index), mix(key, 2 * index + 1), size
        while rules.status(setup, position) == PLAYING and size - start < LONGEST_GAME:
            # Now and then it overlooks its special moves, to learn what keeping them is worth.
            own, roll = below(own, 8)
            shown, c = position, position.counters
            if roll == 0 and c.chain == 0 and rules.movable(setup, position.board):
                shown = Position(position.board, Counters(c.score, c.moves, 0, c.credit, 0, 0))
            action, own = choose_expertly(setup, shown, policy, own)
            after, phase, spawning = afterstate(setup, position, action)
            if not rules.is_won(after.board):
                counts = features(setup, after, phase, spawning)
                for feature in range(FEATURE_COUNT):
                    seen[size, feature] = min(counts[feature], STEPS[-1])
                value = network_value(policy.table.ctypes.data, counts)
                aims[size] = chance(value / LOG_ODDS_UNIT)
                size += 1
            position, spawns, _ = rules.play(setup, position, action, spawns)
        status = rules.status(setup, position)
        won[index] = status == WON
        later = aims[size - 1] if status == PLAYING else 1.0 * (status == WON)
        for place in range(size - 1, start - 1, -1):
            estimate, aims[place] = aims[place], DISCOUNT * later
            later = (1 - TRACE) * estimate + TRACE * aims[place]
    return size


@numba.njit(error_model="numpy")
def add_gradient(rows, output, seen, aims, picks, row_slopes, output_slopes):
    """Of the cross-entropy on the picked positions. Gives their squared error."""
    hidden = np.empty(HIDDEN, np.float32)
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)
    squares = 0.0
    for pick in picks:
        hidden[:] = 0
        for feature in range(FEATURE_COUNT):
            step, part = LOWER[seen[pick, feature]], TOWARDS[seen[pick, feature]]
            for unit in range(HIDDEN):
                low = rows[step, feature, unit]
                hidden[unit] += low + part * (rows[step + 1, feature, unit] - low)
        value = zero
        for unit in range(HIDDEN):
            hidden[unit] = min(max(hidden[unit], zero), one)
            value += output[unit] * hidden[unit] * hidden[unit]
        error = np.float32(chance(value) - aims[pick])
        squares += error * error
        for unit in range(HIDDEN):
            level = hidden[unit]
            output_slopes[unit] += error * level * level
            hidden[unit] = error * output[unit] * two * level if level < one else zero
        for feature in range(FEATURE_COUNT):
            step, part = LOWER[seen[pick, feature]], TOWARDS[seen[pick, feature]]
            for unit in range(HIDDEN):
                row_slopes[step, feature, unit] += (one - part) * hidden[unit]
            if part:
                for unit in range(HIDDEN):
                    row_slopes[step + 1, feature, unit] += part * hidden[unit]
    return squares


@numba.njit(error_model="numpy")
def adam(weights, slopes, mean, square, rate, floor):
    for index in range(len(weights)):
        slope = slopes[index]
        mean[index] += np.float32(0.1) * (slope - mean[index])
        square[index] += np.float32(0.002) * (slope * slope + np.float32(1e-12) - square[index])
        mean[index] = mean[index] if abs(mean[index]) > np.float32(1e-20) else np.float32(0)
        weights[index] -= rate * mean[index] / (np.sqrt(square[index]) + floor)


class Learner:
    """It learns the rise of each row from the step before, so a count seldom met follows its
    neighbours."""

    def __init__(self, random):
        shape = (len(STEPS), FEATURE_COUNT, HIDDEN)
        self.weights = np.zeros(np.prod(shape) + HIDDEN, np.float32)
        self.slopes, self.mean = np.zeros_like(self.weights), np.zeros_like(self.weights)
        self.square = np.ones_like(self.weights)
        self.rises, self.output = self.weights[:-HIDDEN].reshape(shape), self.weights[-HIDDEN:]
        self.rises[1:] = random.uniform(-0.01, 0.01, self.rises[1:].shape)
        self.rises[0, 0] = 0.4
        self.usual = np.zeros((len(STEPS), FEATURE_COUNT, 1), np.float32)
        self.output[:] = np.resize([0.5, -0.5], HIDDEN)

    def centre(self, seen):
        """Count each rise from how often it is reached, or they would all act as one large bias."""
        for step, count in enumerate(STEPS):
            self.usual[step, :, 0] = np.mean(seen >= count, axis=0)
        self.usual[0, 0] = 0  # the bias

    def rows(self):
        rows = self.rises.copy()
        rows[0] -= (self.usual * self.rises).sum(axis=0)
        for step in range(1, len(STEPS)):
            rows[step] += rows[step - 1]
        return rows

    def learn(self, seen, aims, picks, rate):
        self.slopes[:] = 0
        slopes = self.slopes[:-HIDDEN].reshape(self.rises.shape)
        output_slopes = self.slopes[-HIDDEN:]
        error = add_gradient(self.rows(), self.output, seen, aims, picks, slopes, output_slopes)
        for step in range(len(STEPS) - 2, -1, -1):
            slopes[step] += slopes[step + 1]
        slopes -= self.usual * slopes[0]
        # The output's few weights have much further to go than the rises.
        for part, speed in ((slice(-HIDDEN), 1), (slice(-HIDDEN, None), 20)):
            state = (each[part] for each in (self.weights, self.slopes, self.mean, self.square))
            adam(*state, np.float32(rate * speed), np.float32(0.05))
        self.rises[1:] *= np.float32(1 - rate * WEIGHT_DECAY)
        self.output.clip(-LARGEST_OUTPUT_WEIGHT, LARGEST_OUTPUT_WEIGHT, out=self.output)
        return error / len(picks)

    def stored(self):
        weights = np.zeros((len(STEPS), FEATURE_COUNT + 1, HIDDEN))
        weights[:, :-1], weights[0, -1] = self.rows(), self.output
        return np.rint(weights * (1 << ONE_BITS)).astype("<i2")


def play_round(levels, policy, key):
    """The positions met, what each turned out to be worth, and which games were won."""
    seen = np.empty((len(levels) * LONGEST_GAME, FEATURE_COUNT), np.uint8)
    aims, won = np.empty(len(seen), np.float32), np.zeros(len(levels), bool)
    narrow = np.count_nonzero(~is_wide(levels))  # the mix lists them first
    size = self_play(NARROW, levels[:narrow], policy, key, seen, aims, won)
    size += self_play(WIDE, levels[narrow:], policy, ~key, seen[size:], aims[size:], won[narrow:])
    return seen[:size].copy(), aims[:size].copy(), won


def train(seed, rounds, rate, checkpoint):
    # NumPy's legacy generator gives the same values in every release.
    random = np.random.RandomState(seed_key(seed, "train") % 2**32)
    learner, greedy = Learner(random), load_player("greedy").policy()
    recent, wins, began = deque(maxlen=ROUNDS_REMEMBERED), deque(maxlen=50), time.process_time()
    for number in range(rounds):
        share = min(number / APPRENTICE_ROUNDS, 0.99)
        table = expanded(learner.stored())
        policy = ExpertPolicy(greedy, int(share * CERTAIN), table, QUICK_BREADTH, MAX_SIDE**2)
        *positions, won = play_round(levels_for(seed, number), policy, seed_key(seed, number))
        if number == 0:
            learner.centre(positions[0])
        recent.append(positions)
        wins.append(won)
        seen, aims = map(np.concatenate, zip(*recent, strict=True))
        now = rate * max(1 - number / rounds, 0.02)
        errors = [
            learner.learn(seen, aims, random.randint(len(aims), size=BATCH), now)
            for _ in range(BATCHES)
        ]
        if (number + 1) % wins.maxlen == 0:
            edges = np.cumsum([games for games, _ in MIX])[:-1]
            rates = " ".join(f"{part.mean():.2f}" for part in np.split(np.array(wins), edges, 1))
            print(
                f"round {number + 1}, {time.process_time() - began:.0f} s: error "
                f"{np.mean(errors) ** 0.5:.4f}, won {np.mean(wins):.3f} ({rates})",
                flush=True,
            )
            if checkpoint:
                np.save(checkpoint, learner.stored())
    return learner.stored()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=750, help="of play and then learning")
    parser.add_argument("--rate", type=float, default=1.2e-4, help="the first learning rate")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--checkpoint", type=Path, help="a file for the network as it grows")
    parser.add_argument("--write", action="store_true", help="replace the expert's network")
    options = parser.parse_args()
    network = train(options.seed, options.rounds, options.rate, options.checkpoint)
    if options.write:
        np.save(NETWORK_FILE, network)
        print("Stored.")


if __name__ == "__main__":
    main()
