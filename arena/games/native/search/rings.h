// Numbers the ways in which two sides can hold a cell's six neighbours.
#pragma once

#include "../rules/cells.h"

namespace arena {

// Rings that are turned or mirrored copies of each other share a number.
class RingNumbers {
public:
    static constexpr int COUNT = 155;  // 92 inland, 45 on a side, 18 in a corner

    RingNumbers() {
        bool numbered[64][64] = {};
        int next = 0;
        for (Ring mine = 0; mine < 64; ++mine)
            for (Ring theirs = 0; theirs < 64; ++theirs) {
                if (numbered[mine][theirs] || !can_be_off_board(mine & theirs)) continue;
                for (auto [a, b] : {std::pair{mine, theirs}, {mirrored(mine), mirrored(theirs)}})
                    for (int steps = 0; steps < 6; ++steps) {
                        numbers_[turned(a, steps)][turned(b, steps)] = next;
                        numbered[turned(a, steps)][turned(b, steps)] = true;
                    }
                ++next;
            }
    }

    // A place off the board counts as both sides'.
    int operator()(Ring mine, Ring theirs) const { return numbers_[mine][theirs]; }

private:
    static Ring mirrored(Ring ring) {
        Ring image = 0;
        for_each(ring, [&](int direction) { image |= 32 >> direction; });
        return image;
    }

    // Whether these can be the neighbours that a cell lacks.
    static bool can_be_off_board(Ring ring) {
        int arcs = count(ring & ~turned(ring, 1));
        return !ring || (arcs == 1 && (count(ring) == 2 || count(ring) == 3));
    }

    std::uint8_t numbers_[64][64] = {};
};

}  // namespace arena
