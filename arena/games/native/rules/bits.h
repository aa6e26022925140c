// Helpers for 64-bit sets.
#pragma once

#include <array>
#include <cstdint>

namespace arena {

using Word = std::uint64_t;

constexpr Word bit(int place) { return Word{1} << place; }
constexpr int count(Word word) { return __builtin_popcountll(word); }
constexpr int lowest(Word word) { return __builtin_ctzll(word); }

// `a` if `wanted`, else `b`, with no branch for the processor to mispredict.
constexpr Word either(bool wanted, Word a, Word b) { return b ^ ((a ^ b) & -Word{wanted}); }

inline constexpr auto NTH_IN_BYTE = [] {
    std::array<std::array<std::uint8_t, 8>, 256> table{};
    for (int byte = 0; byte < 256; ++byte)
        for (int rest = byte, n = 0; rest; rest &= rest - 1) table[byte][n++] = lowest(rest);
    return table;
}();

// The place of the set bit that has `n` others below it. There must be one.
inline int nth(Word word, int n) {
    constexpr Word ONES = 0x0101010101010101, TOPS = ONES << 7;
    Word counts = word - (word >> 1 & ONES * 0x55);
    counts = (counts & ONES * 0x33) + (counts >> 2 & ONES * 0x33);
    Word totals = ((counts + (counts >> 4)) & ONES * 0x0F) * ONES;  // byte i: bits in bytes 0..i
    int skipped = 8 * count(((n * ONES | TOPS) - totals) & TOPS);
    return skipped + NTH_IN_BYTE[word >> skipped & 0xFF][n - (totals << 8 >> skipped & 0xFF)];
}

// Calls `visit(place)` for each set bit, lowest first.
template <class Visit>
void for_each(Word word, Visit visit) {
    for (; word; word &= word - 1) visit(lowest(word));
}

}  // namespace arena
