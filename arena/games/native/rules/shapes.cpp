#include "shapes.h"

namespace arena {
namespace {

struct PathSearch {
    const Cells& friends;
    int through;
    Pulse& pulse;
    Cells path;

    // The first arm is taken to be the longer, so the second starts at `turn_at` missing or fewer.
    bool grow(int end, int missing, int turn_at) {
        if (!missing) return true;
        pulse.tick();
        Ring taken = path.ring(end);
        for (Ring next = friends.ring(end) & ~(taken | turned(taken, 1) | turned(taken, 5)); next;
             next &= next - 1) {
            int cell = end + Cells::STEPS[lowest(next)];
            if (count(path.ring(cell)) > 1) continue;
            path.toggle(cell);
            if (grow(cell, missing - 1, turn_at)) return true;
            path.toggle(cell);
        }
        return missing <= turn_at && grow(through, missing, 0);
    }
};

// Walks round the gap that opens after direction `back` at `start`. Round a loop's inside, each
// stone has one, two or three open neighbours between the stone before it and the next.
bool is_smooth_round(const Cells& stones, int start, int back) {
    int stone = start;
    do {
        int gap = lowest(turned(stones.ring(stone), back + 1));
        if (gap < 1 || gap > 3) return false;
        stone += Cells::STEPS[(back + 1 + gap) % 6];
        back = (back + 4 + gap) % 6;
    } while (stone != start);
    return true;
}

}  // namespace

bool has_path(const Cells& friends, int through, int length, Pulse& pulse) {
    PathSearch search{friends, through, pulse, {}};
    search.path.add(through);
    return search.grow(through, length - 1, (length - 1) / 2);
}

bool may_be_in_loop(const Cells& stones, int stone) {
    Ring ring = stones.ring(stone);
    Ring gaps = ring & ~turned(ring, 1) & (turned(ring, 2) | turned(ring, 3) | turned(ring, 4));
    for (; gaps; gaps &= gaps - 1)
        if (is_smooth_round(stones, stone, lowest(gaps))) return true;
    return false;
}

bool is_ring(const Cells& stones) {
    int start = stones.first(), stone = start, length = 0;
    Ring back = 0;
    do {
        Ring ring = stones.ring(stone);
        if (count(ring) != 2) return false;
        int direction = lowest(ring & ~back);
        stone += Cells::STEPS[direction];
        back = turned(1 << direction, 3);
        ++length;
    } while (stone != start);
    return length == stones.size();
}

Cells stones_in_loops(const Board& board, const Cells& stones) {
    Cells found;
    each_loop(stones, enclosed_by(board, stones), [&](const Cells& loop) { found = found | loop; });
    return found;
}

}  // namespace arena
