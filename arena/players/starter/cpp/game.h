// The rules of Swarm and Cilchefor. rules/ is a copy of the code that arena itself plays by (MIT
// licence), and this header is all that you need to know of it.
//
// `State<Swarm>` and `State<Cilchefor>` are small values with the same methods. To search, copy a
// state and push a move; there is no undo. Threads may share the rules, but not a state.
#pragma once

#include "rules/listing.h"
#include "rules/swarm.h"

using arena::BLACK, arena::WHITE, arena::NOBODY, arena::Color, arena::opponent;
using arena::Swarm;      // Swarm(size, pie)
using arena::Cilchefor;  // Cilchefor(size, pie, MAX_SETS)
using Random = arena::SplitMix64;  // Random(seed).pick(n) is one of 0 to n - 1

constexpr int MAX_SETS = 100'000;  // of flips, tried for one cell when moves are listed

// A move's `cell` is one of `State::cells()`, or one of these.
using arena::SWAP, arena::PASS;

template <class Rules>
struct Move {
    int cell;
};

template <>
struct Move<Cilchefor> {
    int cell;
    arena::Cells flipped;  // has(cell), size()
};

template <class Rules>
class State {
public:
    // The empty board. `rules` must outlive the state and its copies.
    explicit State(const Rules& rules) : rules_(&rules) {}

    Color turn() const { return now_.turn; }
    bool is_over() const { return rules_->is_over(now_); }

    // NOBODY until the game is over. There are no draws.
    Color winner() const { return is_over() ? rules_->leader(now_) : NOBODY; }

    // Replaces the contents of `moves`, which ends up empty only if the game is over.
    void legal_moves(std::vector<Move<Rules>>& moves) const;

    // Plays one of the legal moves, unchecked.
    void push(const Move<Rules>& move);

    // Plays a move such as "c3", "e4xe5" or "swap". Returns false if it is not legal.
    bool push(std::string_view text) {
        auto next = rules_->after(now_, text, unstoppable_);
        if (next) now_ = *next;
        return bool(next);
    }

    // Plays a random move, far sooner than listing them would. Returns false if the game is over.
    bool push_random(Random& random) {
        typename Rules::Move move;
        return rules_->play_random(now_, random, unstoppable_, move);
    }

    // One of the legal moves, as arena writes it.
    std::string text(const Move<Rules>& move) const;

    // All cells, from a1 upwards. They are numbers under 320, with gaps.
    const std::vector<int>& cells() const { return rules_->grid.cells; }
    Color color_at(int cell) const { return Rules::color_at(now_, cell); }
    int height_at(int cell) const { return Rules::height_at(now_, cell); }

    // Calls `visit(neighbor)` for each cell that touches this one: six, or fewer at the edge.
    template <class Visit>
    void each_neighbor(int cell, Visit visit) const {
        const arena::Grid& grid = rules_->grid;
        for (int step : {-grid.stride, 1 - grid.stride, -1, 1, grid.stride - 1, grid.stride})
            if (int near = cell + step; near <= cells().back() && cells()[grid.index(near)] == near)
                visit(near);
    }

    // In Swarm, the size of the colour's largest group. In Cilchefor, its points.
    double score(Color color) const;

    // A hash of the position, equal to `state.key()` in Python.
    std::uint64_t key() const { return rules_->key(now_); }

    // The position as text, which `game.new_state` reads in Python.
    std::string position() const { return rules_->write(now_); }

    // The bitboards, for a fast evaluation. See rules/swarm.h and rules/cilchefor.h.
    const typename Rules::Position& bits() const { return now_; }

private:
    static inline thread_local arena::InterruptCheck unstoppable_;
    const Rules* rules_;
    typename Rules::Position now_;
};

// The rest joins those methods to each game's rules.

template <>
inline void State<Swarm>::legal_moves(std::vector<Move<Swarm>>& moves) const {
    moves.clear();
    arena::for_each(rules_->playable_cells(now_), [&](int cell) { moves.push_back({cell}); });
    if (rules_->can_swap(now_)) moves.push_back({SWAP});
}

template <>
inline void State<Swarm>::push(const Move<Swarm>& move) {
    Swarm::play(now_, move.cell);
}

template <>
inline std::string State<Swarm>::text(const Move<Swarm>& move) const {
    return rules_->move_text(move.cell);
}

template <>
inline double State<Swarm>::score(Color color) const {
    return Swarm::score(now_, color)[0];
}

template <>
inline void State<Cilchefor>::legal_moves(std::vector<Move<Cilchefor>>& moves) const {
    moves.clear();
    if (is_over()) return;
    static thread_local arena::Listing listing;
    listing.fill(*rules_, now_, unstoppable_);
    listing.bare.for_each([&](int cell) { moves.push_back({cell, {}}); });
    auto add = [&](arena::Span chain) { moves.push_back({chain.front(), chain.flipped()}); };
    for (const auto& move : listing.flipping) {
        if (move.packed) add(arena::unpacked(move.packed));
        else add(listing.outcomes[move.outcome]);
    }
    if (rules_->can_swap(now_)) moves.push_back({SWAP, {}});
    if (moves.empty()) moves.push_back({PASS, {}});
}

template <>
inline void State<Cilchefor>::push(const Move<Cilchefor>& move) {
    now_ = move.cell == SWAP   ? Cilchefor::after_swapping(now_)
           : move.cell == PASS ? Cilchefor::after_passing(now_)
                               : Cilchefor::after_placing(now_, move.cell, move.flipped);
}

template <>
inline std::string State<Cilchefor>::text(const Move<Cilchefor>& move) const {
    if (!move.flipped) {
        arena::Chain alone;
        alone.push(move.cell);
        return rules_->move_text(alone);
    }
    // The text needs an order in which the stones can flip.
    arena::Turn turn(rules_->grid, now_.mine, now_.theirs, unstoppable_);
    arena::Outcomes outcomes;
    outcomes.add(turn, move.cell, rules_->max_sets);
    for (int i = 0; i < outcomes.size(); ++i)
        if (outcomes[i].flipped() == move.flipped) return rules_->move_text(outcomes[i]);
    throw std::invalid_argument("that move is not legal here");
}

template <>
inline double State<Cilchefor>::score(Color color) const {
    return rules_->score(now_, color);
}
