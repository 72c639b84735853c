"""From the user's `--seed` to the keys that every level and game derives from."""

import hashlib
import json

Seed = int | str


def seed_key(seed: Seed, *purpose: str | int) -> int:
    """A 63-bit key, so that it passes to a kernel as a plain signed integer.

    Different purposes give unrelated keys. The seed 7 and the text "7" are the same seed.
    """
    text = json.dumps([str(part) for part in (normal_seed(seed), *purpose)])
    return int.from_bytes(hashlib.sha256(text.encode("ascii")).digest()[:8], "big") >> 1


def normal_seed(seed: Seed) -> Seed:
    """The form in which a seed is stored: a number if it is one that fits 32 bits, else text."""
    text = str(seed).strip()
    if text.isascii() and text.isdigit():
        text = text.lstrip("0") or "0"
        if len(text) <= 10 and int(text) < 2**32:
            return int(text)
    return text
