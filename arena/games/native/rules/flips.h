// The twin of cilchefor/flips.py: which enemy stones flip after a placement.
#pragma once

#include <climits>

#include "shapes.h"

namespace arena {

// A move: the placed cell, then the flipped ones in order. SWAP and PASS stand alone.
struct Chain {
    static constexpr int MOST = 217;  // the cells of the largest board

    void push(int cell) { cells[size++] = std::int16_t(cell); }
    const std::int16_t* begin() const { return cells; }
    const std::int16_t* end() const { return cells + size; }

    int size = 0;
    std::int16_t cells[MOST];
};

// The enemy neighbours that would make no triangle with a chain stone and one of its friends.
constexpr Ring contacts(Ring friends, Ring enemies) {
    return enemies & ~(turned(friends, 1) | turned(friends, 5));
}

// False only if a stone placed on `cell` flips nothing, as most do.
inline bool may_flip(const Cells& friends, const Cells& enemies, int cell) {
    Ring friendly = friends.ring(cell);
    return friendly && contacts(friendly, enemies.ring(cell));
}

// A stone just placed, and the flips made so far.
class Placement {
public:
    Placement(const Board& board, const Cells& friends, const Cells& enemies, int cell,
              Pulse& pulse)
        : board_(board),
          pulse_(pulse),
          old_enemies_(enemies),
          friends_(friends),
          enemies_(enemies) {
        friends_.add(cell);
        chain_.push(cell);
        least_reach_ = friends.ring(cell) ? 2 : 1;
    }

    // The stones that can flip next.
    Cells flippable();

    void flip(int stone) {
        chain_.push(stone);
        toggle(stone);
    }

    void unflip() { toggle(chain_.cells[--chain_.size]); }

    const Chain& chain() const { return chain_; }
    const Cells& friends() const { return friends_; }
    const Cells& enemies() const { return enemies_; }
    Cells flipped() const { return old_enemies_ ^ enemies_; }

private:
    void toggle(int stone) {
        friends_.toggle(stone);
        enemies_.toggle(stone);
    }
    bool reaches(int length);
    bool spares_a_loop(int stone);

    const Board& board_;
    Pulse& pulse_;
    Cells old_enemies_, friends_, enemies_;
    Chain chain_;
    int least_reach_, most_reach_ = INT_MAX;
    Cells in_no_loop_;  // enemy stones of which that is known
    bool loops_found_ = false;
    std::vector<Cells> loops_;
};

// Finds the sets that flipping can end with. One finder serves many placements, to keep its memory.
class Outcomes {
public:
    struct Outcome {
        Cells flipped;
        int first, last;  // its chain's place in `cells_`
    };

    // Looks at `max_sets` sets of flips at most, and tells whether that was all of them.
    bool find(Placement& placement, int max_sets);

    // In the order of the legal moves.
    const std::vector<Outcome>& found() const { return found_; }
    void copy_chain(const Outcome& outcome, Chain& chain) const;

private:
    bool search(Placement& placement, bool forked);
    bool remember(const Cells& set);

    struct Slot {
        std::uint32_t tag, number;  // part of a set's hash, and its place in `seen_` plus 1
    };

    int sets_left_ = 0;
    std::vector<Outcome> found_;
    std::vector<std::int16_t> cells_;
    std::vector<Cells> seen_;
    std::vector<Slot> table_;
};

}  // namespace arena
