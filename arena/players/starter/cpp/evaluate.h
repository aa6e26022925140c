// What the search thinks of a position.
#pragma once

#include "game.h"

// From 0 if White is winning to 1 if Black is. Here it is the result of one random finish.
template <class Rules>
double evaluate(State<Rules> state, Random& random) {
    while (state.push_random(random)) continue;
    return state.winner() == BLACK;
}
