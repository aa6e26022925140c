#include "cilchefor_judge.h"

namespace arena {

CilcheforJudge::CilcheforJudge(const Cilchefor& rules) : rules(rules) {
    const Board& board = rules.grid;
    for (int cell : board.cells) off_board_[cell] = board.all.ring(cell) ^ 63;
    by_the_edge_ = board.edge.spread() - board.edge;
}

Span CilcheforJudge::outcome(const Position& now, Label label, Pulse& pulse) {
    Turn turn(rules.grid, now.mine, now.theirs, pulse);
    outcomes_.clear();
    outcomes_.add(turn, label % (1 << CELL_BITS), MAX_SETS);
    return outcomes_[label >> CELL_BITS];
}

Cilchefor::Position CilcheforJudge::child(const Position& now, Label label, Pulse& pulse) {
    if (label == PASS) return Cilchefor::after_passing(now);
    if (label == SWAP) return Cilchefor::after_swapping(now);
    Span move = outcome(now, label, pulse);
    return Cilchefor::after_placing(now, move.front(), move.flipped());
}

std::string CilcheforJudge::spell(const Position& now, Label label, Pulse& pulse) {
    std::int16_t alone = label;
    if (label == PASS || label == SWAP) return rules.spell({&alone, 1});
    return rules.spell(outcome(now, label, pulse));
}

CilcheforJudge::Survey CilcheforJudge::survey(const Cells& stones) const {
    Survey found{enclosed_by(rules.grid, stones)};
    Cells in_loops;
    each_loop(stones, found.enclosed, [&](const Cells& loop) {
        in_loops = in_loops | loop;
        ++found.loops;
    });
    found.score = in_loops.size();
    return found;
}

void CilcheforJudge::focus(const Network& net, const Position& parent) {
    base_.now = {parent.theirs, parent.mine};
    base_.mine = survey(base_.now.mine);
    base_.theirs = survey(base_.now.theirs);
    Network::Row sum{};
    for (int cell : rules.grid.cells) net.add(sum, base_.patterns[cell] = pattern(base_.now, cell));
    base_.sum = sum;
}

float CilcheforJudge::rate(const Network& net, const Position& child) const {
    Cells lost = child.mine ^ base_.now.mine, gained = child.theirs ^ base_.now.theirs;
    Network::Row sum = base_.sum;
    ((lost | gained).spread() & rules.grid.all).for_each([&](int cell) {
        net.replace(sum, base_.patterns[cell], pattern(child, cell));
    });

    // Most moves leave the loops of both sides as they were.
    bool mine_changed = lost && lost.spread() & base_.mine.enclosed;
    bool theirs_changed = bool(gained & base_.theirs.enclosed);
    gained.for_each(
        [&](int stone) { theirs_changed = theirs_changed || may_be_in_loop(child.theirs, stone); });
    each_total(child, mine_changed ? survey(child.mine) : base_.mine,
               theirs_changed ? survey(child.theirs) : base_.theirs,
               [&](int feature) { net.add(sum, feature); });
    return net.value(sum);
}

}  // namespace arena
