// How the search sees Cilchefor. swarm_judge.h says what a judge's methods do.
#pragma once

#include "../rules/cilchefor.h"
#include "network.h"
#include "rings.h"

namespace arena {

// The features are each cell's pattern (it and its six neighbours, turned and mirrored into a
// standard form) and some totals. None names a place, so one network serves every size.
class CilcheforJudge {
public:
    using Rules = Cilchefor;
    using Position = Cilchefor::Position;

    // By a cell's ring, by what it holds, and by whether it is next to the edge.
    static constexpr int PATTERNS = RingNumbers::COUNT * 3 * 2;
    static constexpr int FEATURES = PATTERNS + 2 * (48 + 6 + 48) + 65 + 17 + 3 + 2 + 5;

    explicit CilcheforJudge(const Cilchefor& rules);

    static bool is_quiet(const Position&) { return true; }

    template <class Visit>
    void each_feature(const Position& now, Visit visit) const {
        for (int cell : rules.grid.cells) visit(pattern(now, cell));
        each_total(now, survey(now.mine), survey(now.theirs), visit);
    }

    template <class Visit>
    bool each_child(const Position& now, Pulse& pulse, Visit visit) {
        Cells cells = rules.allowed(now);
        if (!cells) visit(Label(PASS), Cilchefor::after_passing(now));
        if (rules.can_swap(now)) visit(Label(SWAP), Cilchefor::after_swapping(now));
        bool complete = true;
        Turn turn(rules.grid, now.mine, now.theirs, pulse);
        turn.find_loops();
        Cells flipping = cells & may_flip(rules.grid, now.mine, now.theirs);
        (cells - flipping).for_each(
            [&](int cell) { visit(Label(cell), Cilchefor::after_placing(now, cell, {})); });
        flipping.for_each([&](int cell) {
            outcomes_.clear();
            complete &= outcomes_.add(turn, cell, MAX_SETS);
            complete &= outcomes_.size() <= MAX_OUTCOMES;
            for (int i = 0; i < std::min(outcomes_.size(), MAX_OUTCOMES); ++i)
                visit(Label(cell | i << CELL_BITS),
                      Cilchefor::after_placing(now, cell, outcomes_[i].flipped()));
        });
        return complete;
    }

    Position child(const Position& now, Label label, Pulse& pulse);
    std::string spell(const Position& now, Label label, Pulse& pulse);
    void focus(const Network& net, const Position& parent);
    float rate(const Network& net, const Position& child) const;
    void forget() {}

    const Cilchefor rules;

private:
    // A cell with more flips to choose from than this is searched in part, to keep to the clock.
    static constexpr int MAX_SETS = 200, MAX_OUTCOMES = 16;
    static constexpr int CELL_BITS = 9;  // of a label; above them, which of the cell's outcomes

    struct Survey {
        Cells enclosed;
        int score = 0, loops = 0;
    };

    Survey survey(const Cells& stones) const;
    Span outcome(const Position& now, Label label, Pulse& pulse);

    int pattern(const Position& now, int cell) const {
        Ring off = off_board_[cell];
        int ring = ring_number_(now.mine.ring(cell) | off, now.theirs.ring(cell) | off);
        int holder = now.mine.has(cell) + 2 * now.theirs.has(cell);
        return 6 * ring + 3 * by_the_edge_.has(cell) + holder;
    }

    template <class Visit>
    void each_total(const Position& now, const Survey& mine, const Survey& theirs,
                    Visit visit) const {
        Choices<Visit> choose{visit, PATTERNS};
        auto side = [&](const Survey& survey, const Cells& friends, const Cells& enemies) {
            choose(survey.score / 2, 48);
            choose(survey.loops, 6);
            int room = allowed_cells(rules.grid, friends, enemies).size();
            choose(room < 24 ? room : 24 + (room - 24) / 8, 48);
        };
        side(mine, now.mine, now.theirs);
        side(theirs, now.theirs, now.mine);
        choose(32 + mine.score - theirs.score, 65);
        choose(16 * (now.mine | now.theirs).size() / int(rules.grid.cells.size()), 17);
        choose(now.first_passer == NOBODY ? 2 : now.first_passer == now.turn, 3);
        choose(now.passes, 2);
        choose(rules.grid.size - 5, 5);
    }

    RingNumbers ring_number_;
    std::uint8_t off_board_[64 * Cells::WORDS] = {};
    Cells by_the_edge_;
    Outcomes outcomes_;

    // The position in focus, as its children's mover sees it.
    struct {
        Position now;
        Survey mine, theirs;
        Network::Row sum;
        std::uint16_t patterns[64 * Cells::WORDS];
    } base_{};
};

}  // namespace arena
