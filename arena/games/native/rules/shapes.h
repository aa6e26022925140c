// The twin of cilchefor/shapes.py: arcs, paths and loops.
#pragma once

#include "cells.h"
#include "grid.h"
#include "pulse.h"

namespace arena {

struct Board : Grid {
    explicit Board(int size) : Grid(size, Cells::STRIDE), words(cells.back() / 64 + 1) {
        for (int cell : cells) all.add(cell);
        for (int cell : cells)
            if (all.ring(cell) != 63) edge.add(cell);
    }

    int words;  // of a set, that hold any cell
    Cells all, edge;
};

// The empty cells whose friendly neighbours are not a single arc of two or more.
inline Cells allowed_cells(const Board& board, const Cells& friends, const Cells& enemies) {
    return Cells::of([&](int i) -> Word {
        if (i >= board.words) return 0;
        Word long_arc = 0, one_arc = 0, two_arcs = 0, previous = friends.facing(i, Cells::STEPS[5]);
#pragma GCC unroll 6
        for (int step : Cells::STEPS) {
            Word next = friends.facing(i, step), arc_starts = next & ~previous;
            long_arc |= next & previous;
            two_arcs |= one_arc & arc_starts;
            one_arc |= arc_starts;
            previous = next;
        }
        Word empty = board.all.words[i] ^ friends.words[i] ^ enemies.words[i];
        return empty & (two_arcs | ~long_arc);
    });
}

// Whether `through` lies on a path of `length` stones, adjacent only where consecutive.
bool has_path(const Cells& friends, int through, int length, Pulse& pulse);

// False only if `stone` is in no loop. Far cheaper than finding the loops, and seldom wrong.
bool may_be_in_loop(const Cells& stones, int stone);

bool is_ring(const Cells& stones);

// The cells from which `stones` bar every way to the edge.
inline Cells enclosed_by(const Board& board, const Cells& stones) {
    Cells open = board.all - stones;
    return open - (board.edge & open).flood(open);
}

// Calls `visit(loop)` for each loop of `stones`, given all that they enclose.
template <class Visit>
void each_loop(const Cells& stones, Cells enclosed, Visit visit) {
    while (enclosed) {
        Cells region = enclosed.first_group(), rim = region.spread() & stones;
        if (region.size() == 1 || is_ring(rim)) visit(rim);
        enclosed = enclosed - region;
    }
}

Cells stones_in_loops(const Board& board, const Cells& stones);

}  // namespace arena
