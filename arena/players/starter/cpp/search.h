// Monte Carlo tree search (UCT).
#pragma once

#include <chrono>
#include <cmath>

#include "evaluate.h"
#include "options.h"

using Clock = std::chrono::steady_clock;

struct Result {
    std::vector<std::string> line;  // the best move, then the replies that it expects
    double value;                   // for the side to move, from 0 to 1
    long playouts;
};

template <class Rules>
class Search {
public:
    Search(const State<Rules>& root, Random& random) : root_(root), random_(random) {
        nodes_.reserve(MAX_NODES);
        nodes_.push_back({});
        expand(0, root);
    }

    // The game must not be over.
    Result run(Clock::time_point deadline) {
        long most = nodes_[0].children == 1 ? 100 : int(playouts);  // if forced, just for a value
        do visit(0, root_);
        while (nodes_[0].visits != most && (nodes_[0].visits % 16 || Clock::now() < deadline));

        const Node* node = &most_visited(nodes_[0]);
        Result result{{}, node->points / node->visits, nodes_[0].visits};
        for (State<Rules> state = root_;; node = &most_visited(*node)) {
            result.line.push_back(state.text(node->move));
            state.push(node->move);
            if (!node->children || node->visits < 100) return result;
        }
    }

private:
    struct Node {
        Move<Rules> move;
        int first_child = 0, children = 0;  // a range of `nodes_`
        long visits = 0;
        double points = 0;  // for the player who made `move`, over all visits
    };
    static constexpr std::size_t MAX_NODES = (128 << 20) / sizeof(Node);  // 128 MB

    // Walks down to a leaf, evaluates it, and counts Black's result on the way back.
    double visit(int index, State<Rules> state) {
        Color mover = opponent(state.turn());
        if (!nodes_[index].children && nodes_[index].visits >= expand_after) expand(index, state);
        double black;
        if (nodes_[index].children) {
            int child = select(nodes_[index]);
            state.push(nodes_[child].move);
            black = visit(child, state);
        } else {
            black = evaluate(state, random_);
        }
        nodes_[index].visits += 1;
        nodes_[index].points += mover == BLACK ? black : 1 - black;
        return black;
    }

    // Gives a node its children in a random order, unless the tree is full.
    void expand(int index, const State<Rules>& state) {
        state.legal_moves(moves_);
        if (nodes_.size() + moves_.size() > MAX_NODES) return;
        nodes_[index].first_child = int(nodes_.size());
        nodes_[index].children = int(moves_.size());
        for (int left = int(moves_.size()); left > 0; --left) {
            std::swap(moves_[random_.pick(left)], moves_[left - 1]);
            nodes_.push_back({moves_[left - 1]});
        }
    }

    // An untried child, or else the one with the greatest upper confidence bound.
    int select(const Node& parent) const {
        if (parent.visits == 0) return parent.first_child;
        double bonus = exploration / 100.0 * std::sqrt(std::log(parent.visits));
        double best_bound = -INFINITY;
        int best = parent.first_child;
        for (int i = parent.first_child; i < parent.first_child + parent.children; ++i) {
            const Node& child = nodes_[i];
            if (child.visits == 0) return i;
            double bound = child.points / child.visits + bonus / std::sqrt(child.visits);
            if (bound > best_bound) best_bound = bound, best = i;
        }
        return best;
    }

    const Node& most_visited(const Node& parent) const {
        const Node* first = &nodes_[parent.first_child];
        return *std::max_element(first, first + parent.children, [](const Node& a, const Node& b) {
            return std::pair(a.visits, a.points) < std::pair(b.visits, b.points);
        });
    }

    State<Rules> root_;
    Random& random_;
    std::vector<Node> nodes_;
    std::vector<Move<Rules>> moves_;
};
