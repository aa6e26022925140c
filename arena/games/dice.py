"""Random numbers and hashes that C++ can reproduce exactly (SplitMix64)."""

from random import Random

_WORD = (1 << 64) - 1
_GAMMA = 0x9E3779B97F4A7C15


def mix(word: int) -> int:
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB & _WORD
    return word ^ word >> 31


def hash_words(*words: int) -> int:
    """A 64-bit hash of a sequence of 64-bit words."""
    key = 0
    for word in words:
        key = mix((key ^ word) + _GAMMA & _WORD)
    return key


class Dice:
    """A stream seeded by one draw from `rng`, so that a playout calls into Python only once."""

    def __init__(self, rng: Random) -> None:
        self._word = rng.getrandbits(64)

    def pick(self, options: list[int]) -> int:
        self._word = self._word + _GAMMA & _WORD
        return options[(mix(self._word) >> 32) * len(options) >> 32]
