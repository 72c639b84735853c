"""How each shipped layout plays under `normal`, and the spawn rate that makes it as hard."""

import argparse

from kaligen import generate_levels, load_profile, simulate_games
from kaligen.formats.layout import NO_LAYOUT, shipped_layouts

RATES = [tenths / 10 for tenths in range(5, 41)]


def win_rate(layout, levels, rate=None):
    settings = {"board.layout": layout, "targets.spacing": 1}
    profile = load_profile("normal", settings | ({"spawn.rate": rate} if rate else {}))
    games = simulate_games(profile, "casual", count=levels, games=1, jobs=1)
    return (games["status"] == "won").mean()


def matching_rate(layout, levels, wanted):
    """By bisection, then the nearer of the two rates that are left."""
    low, high, seen = 0, len(RATES) - 1, {}
    while high - low > 1:
        middle = (low + high) // 2
        seen[RATES[middle]] = win_rate(layout, levels, RATES[middle])
        low, high = (middle, high) if seen[RATES[middle]] > wanted else (low, middle)
    return min(seen.items(), key=lambda each: abs(each[1] - wanted))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, default=1000, help="one game is played on each")
    levels = parser.parse_args().levels
    wanted = win_rate(NO_LAYOUT, levels)
    print(f"Without a layout, casual wins {wanted:.0%}.\n")
    print("| Layout | Size | Squares | Wins at 3.1 | Matching `spawn.rate` | Wins there |")
    print("|---|---|---:|---:|---:|---:|")
    for name, layout in shipped_layouts().items():
        (level,) = generate_levels(load_profile("normal", {"board.layout": name}), 1)
        rate, there = matching_rate(name, levels, wanted)
        print(
            f"| `{name}` | {layout.width}x{layout.height} | {level.square_count} | "
            f"{win_rate(name, levels):.0%} | {rate} | {there:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
