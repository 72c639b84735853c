"""SplitMix64, the only source of chance.

A stream is the 64-bit state of the generator. It is kept as a signed number, because numba turns a
mix of signed and unsigned numbers into a float. Each draw gives two 32-bit *halves*.
"""

from typing import TypeAlias

import numpy as np

from kaligen.engine.jit.compiler import kernel

Stream: TypeAlias = int

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)
_LOW_HALF = 0xFFFFFFFF


@kernel
def _scramble(state: int) -> int:
    z = np.uint64(state)
    z = (z ^ (z >> np.uint64(30))) * _FIRST_FACTOR
    z = (z ^ (z >> np.uint64(27))) * _SECOND_FACTOR
    return int(np.int64(z ^ (z >> np.uint64(31))))


@kernel
def _advance(stream: Stream) -> Stream:
    return int(np.int64(np.uint64(stream) + _STEP))


@kernel
def draw(stream: Stream) -> tuple[Stream, int, int]:
    """The stream after one draw, and the draw's upper and lower 32 bits."""
    stream = _advance(stream)
    z = _scramble(stream)
    return stream, (z >> 32) & _LOW_HALF, z & _LOW_HALF


@kernel
def scale(half: int, bound: int) -> int:
    """Half of a draw as a number from 0 to `bound` - 1, where `bound` is below 2**31."""
    return (half * bound) >> 32


@kernel
def below(stream: Stream, bound: int) -> tuple[Stream, int]:
    stream, high, _ = draw(stream)
    return stream, scale(high, bound)


@kernel
def mix(key: int, number: int) -> int:
    """Hash a key and a number into a new 64-bit key, which can also serve as a stream."""
    return _scramble(_advance(key ^ _scramble(_advance(number))))


@kernel
def as_seed(key: int) -> int:
    """A key cut down to the 32 bits of a stored seed."""
    return key & _LOW_HALF
