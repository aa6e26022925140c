// The champion's search: a best-first tree over the network's values, with proven results.
#pragma once

#include <string>
#include <utility>

#include "pool.h"
#include "rating.h"

namespace arena {

template <class Judge>
class Tree {
public:
    using Position = typename Judge::Position;

    Tree(const typename Judge::Rules& rules, std::string_view weights, std::size_t memory)
        : judge_(rules), net_(Judge::FEATURES, weights), pool_(memory) {}

    // Makes `now`, where the game is not over, the root. What is known below it is kept unless
    // the memory is mostly spent on lines that were not played.
    void start(const Position& now, Pulse& pulse) {
        root_ = root_ ? find(root_, now, 2) : nullptr;
        bool worth_keeping = root_ && pool_.used() < pool_.limit() / 2 &&
                             (root_->visits > nodes_ / 64 || is_proven(*root_));
        if (worth_keeping) return;
        root_ = nullptr;
        nodes_ = 0;
        pool_.clear();
        root_ = expand(now, pulse);
    }

    // Whether more search could not change the move, or has no room.
    bool is_done() const {
        return is_proven(*root_) || root_->moves == 1 || pool_.is_full() ||
               root_->visits >= MAX_VISITS;
    }

    // One iteration: follows the most promising line and adds a position to its end.
    void grow(Pulse& pulse) { descend(*root_, pulse); }

    // By how many iterations the favourite leads, or 0 if another move has the better value.
    unsigned lead() const {
        const Node* first = favourite();
        if (!first) return 0;
        unsigned runner_up = 0;
        for (const Node* child = root_->child; child; child = child->sibling) {
            if (child == first || is_proven(*child)) continue;
            if (worth(*child) > worth(*first) && child->visits > first->visits / 8) return 0;
            runner_up = std::max(runner_up, child->visits);
        }
        return first->visits - std::min(runner_up, first->visits);
    }

    std::string best_move(Pulse& pulse) {
        const Node* child = favourite();
        // A move that was never opened is chosen if it wins at once, or if all the others lose.
        const Option* waiting = root_->next_option();
        bool unopened = waiting && (!child || waiting->value == WON ||
                                    (child->best == WON && waiting->value > LOST));
        return judge_.spell(root_->now, unopened ? waiting->label : child->label, pulse);
    }

    const typename Judge::Rules& rules() const { return judge_.rules; }

private:
    static constexpr float EXPLORATION = 0.2f;
    static constexpr float TEMPERATURE = 0.05f;  // of the priors, which follow the moves' values
    static constexpr float MINIMAX = 0.5f;       // its share in a move's worth, beside the mean
    static constexpr unsigned MAX_VISITS = 1u << 31;

    struct Option {
        float value;  // by the network, for the side that would play it
        Label label;
    };

    // In memory a node is followed by its moves. The first `waiting` have no node yet, and the
    // last of those is the best.
    struct Node {
        Position now;
        Node *child = nullptr, *sibling = nullptr;
        float best = 0, mean = 0;  // for the mover: by minimax, and averaged over the visits
        float prior = 0;           // the share of its parent's attention that it starts with
        float top = 0, weights = 0;  // the greatest value among its moves, and their total weight
        unsigned visits = 1;
        std::uint16_t moves = 0, waiting = 0;
        Label label = 0;
        bool complete = true;

        Option* options() { return reinterpret_cast<Option*>(this + 1); }
        const Option* next_option() { return waiting ? options() + waiting - 1 : nullptr; }
    };

    static bool is_proven(const Node& node) { return node.best == WON || node.best == LOST; }

    // For the side that moved into it.
    float worth(const Node& child) const {
        return -(child.mean + MINIMAX * (child.best - child.mean));
    }

    // Close to exp(-loss / TEMPERATURE), in arithmetic that is the same everywhere.
    float weight(float loss) const {
        float root = 1 / (1 + loss / (8 * TEMPERATURE));
        root *= root;
        root *= root;
        return root * root;
    }

    float next_prior(Node& node) const {
        return weight(node.top - node.next_option()->value) / node.weights;
    }

    static Node* find(Node* node, const Position& now, int depth) {
        if (node->now == now) return node;
        for (Node* child = depth ? node->child : nullptr; child; child = child->sibling)
            if (Node* found = find(child, now, depth - 1)) return found;
        return nullptr;
    }

    const Node* favourite() const {
        auto rank = [](const Node* node) {
            return std::pair{is_proven(*node) ? -node->best : 0, node->visits};
        };
        const Node* first = root_->child;
        for (const Node* child = first; child; child = child->sibling)
            if (rank(child) >= rank(first)) first = child;
        return first;
    }

    static void line_up(Node& node) {
        Option *first = node.options(), *end = first + node.waiting;
        auto worse = [](const Option& a, const Option& b) { return a.value < b.value; };
        if (node.waiting) std::iter_swap(std::max_element(first, end, worse), end - 1);
    }

    static void update_best(Node& node) {
        // With some moves unlisted, a loss is not proven.
        node.best = node.complete ? LOST : -ALL_BUT_WON;
        if (node.waiting) node.best = std::max(node.best, node.next_option()->value);
        for (const Node* child = node.child; child; child = child->sibling)
            node.best = std::max(node.best, -child->best);
    }

    Node* expand(const Position& now, Pulse& pulse) {
        options_.clear();
        bool complete = rate_moves(judge_, net_, now, pulse, [&](auto label, auto&, float value) {
            options_.push_back({value, label});
        });
        Node* node = new (pool_.take(sizeof(Node) + options_.size() * sizeof(Option))) Node{now};
        ++nodes_;
        std::uninitialized_copy(options_.begin(), options_.end(), node->options());
        node->moves = node->waiting = std::uint16_t(options_.size());
        node->complete = complete;
        line_up(*node);
        update_best(*node);
        node->mean = node->top = node->best;
        for (const Option& option : options_) node->weights += weight(node->top - option.value);
        return node;
    }

    // Gives the best waiting move its node. Nothing changes if the pulse throws.
    Node* open(Node& node, Pulse& pulse) {
        auto label = node.next_option()->label;
        Node* child = expand(judge_.child(node.now, label, pulse), pulse);
        child->label = label;
        child->prior = next_prior(node);
        child->sibling = std::exchange(node.child, child);
        --node.waiting;
        line_up(node);
        return child;
    }

    // Returns the value that was found, for the node's mover.
    float descend(Node& node, Pulse& pulse) {
        pulse.tick();
        float urge = EXPLORATION * std::sqrt(float(node.visits)), top = -2;
        bool can_open = node.waiting && node.next_option()->value > LOST;
        if (can_open) top = node.next_option()->value + urge * next_prior(node);
        Node* chosen = nullptr;
        for (Node* child = node.child; child; child = child->sibling) {
            float promise = worth(*child) + urge * child->prior / float(1 + child->visits);
            if (promise > top && !is_proven(*child)) top = promise, chosen = child;
        }

        float value = node.best;
        if (chosen) {
            value = -descend(*chosen, pulse);
        } else if (can_open) {
            Node* child = open(node, pulse);
            bool is_forced = child->moves == 1 && !is_proven(*child) && !pool_.is_full();
            value = -(is_forced ? descend(*child, pulse) : child->mean);
        }
        update_best(node);
        node.mean += (value - node.mean) / float(++node.visits);
        return value;
    }

    Judge judge_;
    Network net_;
    Pool pool_;
    Node* root_ = nullptr;
    std::size_t nodes_ = 0;
    std::vector<Option> options_;
};

}  // namespace arena
