#pragma once

#include <cmath>

#include "../rules/grid.h"
#include "../rules/pulse.h"
#include "network.h"

namespace arena {

// Values run from -1 to 1, and only a proven result reaches either.
constexpr float WON = 1, LOST = -1, ALL_BUT_WON = 0.9999f;

// Calls `visit(label, child, value)` with each move's value for the mover of `now`, and tells
// whether those were all the moves.
template <class Judge, class Visit>
bool rate_moves(Judge& judge, const Network& net, const typename Judge::Position& now,
                Pulse& pulse, Visit visit) {
    const auto& rules = judge.rules;
    judge.focus(net, now);
    return judge.each_child(now, pulse, [&](Label label, const auto& child) {
        pulse.tick(8);
        if (rules.is_over(child))
            return visit(label, child, rules.leader(child) == now.turn ? WON : LOST);
        float value = std::clamp(-judge.rate(net, child), -ALL_BUT_WON, ALL_BUT_WON);
        // The rival will take whichever side is better.
        visit(label, child, rules.can_swap(child) ? -std::abs(value) : value);
    });
}

}  // namespace arena
