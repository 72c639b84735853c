"""Finding by halving where a test changes its answer."""

from collections.abc import Callable


def bracket(
    holds: Callable[[float], bool], true_end: float, false_end: float, halvings: int
) -> tuple[float, float]:
    """The two ends, moved towards each other so that `holds` still turns false between them."""
    for _ in range(halvings):
        middle = (true_end + false_end) / 2
        true_end, false_end = (middle, false_end) if holds(middle) else (true_end, middle)
    return true_end, false_end
