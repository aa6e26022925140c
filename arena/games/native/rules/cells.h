// Sets of cells for Cilchefor's boards, which do not fit in one word.
#pragma once

#include "bits.h"

namespace arena {

// A cell's six neighbours as six bits, in order round it. Bit `i` lies `STEPS[i]` away.
using Ring = unsigned;

constexpr Ring turned(Ring ring, int steps) { return (ring | ring << 6) >> steps & 63; }

class Cells {
public:
    static constexpr int STRIDE = 18;
    static constexpr int WORDS = 5;
    static constexpr int STEPS[6] = {-STRIDE, 1 - STRIDE, 1, STRIDE, STRIDE - 1, -1};

    // The set whose word `i` is `word_at(i)`.
    template <class WordAt>
    static Cells of(WordAt word_at) {
        Cells cells;
#pragma GCC unroll 5
        for (int i = 0; i < WORDS; ++i) cells.words[i] = word_at(i);
        return cells;
    }

    bool has(unsigned cell) const { return words[cell / 64] >> cell % 64 & 1; }
    void add(unsigned cell) { words[cell / 64] |= bit(cell % 64); }
    void toggle(unsigned cell) { words[cell / 64] ^= bit(cell % 64); }

    Cells operator&(const Cells& b) const {
        return of([&](int i) { return words[i] & b.words[i]; });
    }
    Cells operator|(const Cells& b) const {
        return of([&](int i) { return words[i] | b.words[i]; });
    }
    Cells operator^(const Cells& b) const {
        return of([&](int i) { return words[i] ^ b.words[i]; });
    }
    Cells operator-(const Cells& b) const {
        return of([&](int i) { return words[i] & ~b.words[i]; });
    }
    bool operator==(const Cells& b) const { return !(*this ^ b); }
    explicit operator bool() const { return words[0] | words[1] | words[2] | words[3] | words[4]; }

    int size() const {
        int total = 0;
        for (int i = 0; i < WORDS; ++i) total += count(words[i]);
        return total;
    }

    // There must be a member.
    int first() const {
        int word = 0;
        for (int i = WORDS - 1; i >= 0; --i) word = int(either(words[i], i, word));
        return 64 * word + lowest(words[word]);
    }

    // The member that has `n` others before it. There must be one.
    int nth(int n) const {
        int word = 0, skipped = 0;
        for (int i = 0, total = 0; i < WORDS - 1; ++i) {
            total += count(words[i]);
            word += total <= n;
            skipped = int(either(total <= n, total, skipped));
        }
        return 64 * word + arena::nth(words[word], n - skipped);
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (int i = 0; i < WORDS; ++i)
            arena::for_each(words[i], [&](int place) { visit(64 * i + place); });
    }

    // The 64 bits that start at `place`.
    Word window(unsigned place) const {
        return words[place / 64] >> place % 64 | words[place / 64 + 1] << 1 << (63 - place % 64);
    }

    // Which of the cell's neighbours are members.
    Ring ring(int cell) const {
        Word near = window(cell - STRIDE);
        auto take = [&](int i) { return near >> (STRIDE + STEPS[i] - i) & 1 << i; };
        return Ring((near & 3) | take(2) | take(3) | take(4) | take(5));
    }

    // Word `i` of the set of cells that have a member `step` away.
    Word facing(int i, int step) const {
        if (step > 0) return words[i] >> step | words[i + 1] << (64 - step);
        return words[i] << -step | (i ? words[i - 1] >> (64 + step) : 0);
    }

    // The members and all that touch them, spare bits included.
    Cells spread() const {
        Cells left = of([&](int i) { return words[i] | facing(i, 1); });
        Cells right = of([&](int i) { return words[i] | facing(i, -1); });
        auto across = [&](int i) { return left.facing(i, -STRIDE) | right.facing(i, STRIDE); };
        return left | right | of(across);
    }

    // All of `within` that is connected to the members, which are in it.
    Cells flood(const Cells& within) const {
        for (Cells reached = *this;;) {
            Cells grown = reached.spread() & within;
            if (grown == reached) return reached;
            reached = grown;
        }
    }

    // The connected part of the set that holds its first member.
    Cells first_group() const {
        Cells seed;
        seed.add(first());
        return seed.flood(*this);
    }

    std::array<Word, WORDS + 1> words{};  // the last stays 0, so that a window may overhang
};

}  // namespace arena
