#include "flips.h"

#include "dice.h"

namespace arena {
namespace {

constexpr std::size_t FEW_SETS = 16;

// Whether `a` lists before `b`: member by member in board order, a prefix first.
bool lists_before(const Cells& a, const Cells& b) {
    if (a == b) return false;
    int differs = (a ^ b).first();
    const Cells& without = a.has(differs) ? b : a;
    bool goes_on = without && without.nth(without.size() - 1) > differs;
    return a.has(differs) == goes_on;
}

std::uint32_t tag_of(const Cells& set) {
    Word hash = 0;
    for (int i = 0; i < Cells::WORDS; ++i) hash = (hash ^ hash >> 29 ^ set.words[i]) * GAMMA;
    return std::uint32_t(mix(hash));
}

}  // namespace

void Turn::find_loops() {
    loops_found_ = true;
    in_no_loop_ = enemies;
    each_loop(enemies, enclosed_by(board_, enemies), [&](const Cells& loop) {
        if (loops_.empty()) loops_.reserve(8);
        loops_.push_back(loop);
        in_no_loop_ = in_no_loop_ - loop;
    });
}

bool Turn::examine(const Cells& flipped, int stone) {
    if (!loops_found_) {
        if (!may_be_in_loop(enemies, stone)) {
            in_no_loop_.add(stone);
            return true;
        }
        find_loops();
    }
    auto is_spared = [&](const Cells& loop) { return !loop.has(stone) && !(loop & flipped); };
    return loops_.empty() || std::any_of(loops_.begin(), loops_.end(), is_spared);
}

Cells Placement::flippable() {
    turn_.pulse.tick(chain_.size);
    Cells found, unvisited = flipped_;
    Cells friends = turn_.friends | flipped_, enemies = turn_.enemies ^ flipped_;
    friends.add(chain_.cells[0]);
    Chain queue;  // breadth first, so that each chain stone is met at its depth
    queue.push(chain_.cells[0]);
    for (int at = 0, depth = 0, layer_end = 1; at < queue.size; ++at) {
        if (at == layer_end) ++depth, layer_end = queue.size;
        int flipper = queue.cells[at];
        Ring touched = contacts(friends.ring(flipper), enemies.ring(flipper));
        if (touched && !reaches(depth + 2)) break;
        for_each(touched, [&](int direction) {
            int stone = flipper + Cells::STEPS[direction];
            if (turn_.spares_a_loop(flipped_, stone)) found.add(stone);
        });
        if (queue.size == chain_.size) continue;
        for_each(unvisited.ring(flipper), [&](int direction) {
            queue.push(flipper + Cells::STEPS[direction]);
            unvisited.toggle(flipper + Cells::STEPS[direction]);
        });
    }
    return found;
}

bool Placement::reaches(int length) {
    if (length <= least_reach_) return true;
    if (length > most_reach_) return false;
    bool reached = has_path(turn_.friends, chain_.cells[0], length, turn_.pulse);
    if (reached)
        least_reach_ = length;
    else
        most_reach_ = length - 1;
    return reached;
}

Outcomes::Outcomes() {
    found_.reserve(96);
    cells_.reserve(384);
    seen_.reserve(FEW_SETS);
}

bool Outcomes::add(Turn& turn, int cell, int max_sets) {
    seen_.clear();
    table_.clear();
    sets_left_ = max_sets - 1;  // the empty set is the first
    found_before_ = size();
    Placement placement(turn, cell);
    bool complete = search(placement, false);
    if (size() > found_before_ + 1)
        std::sort(found_.begin() + found_before_, found_.end(), [&](Place a, Place b) {
            return lists_before(span(a).flipped(), span(b).flipped());
        });
    return complete;
}

// Until there has been a choice of flips, no set can come up twice.
bool Outcomes::search(Placement& placement, bool forked) {
    Cells options = placement.flippable();
    int left = options.size();
    if (!left) {
        const Chain& chain = placement.chain();
        found_.push_back({int(cells_.size()), chain.size});
        cells_.insert(cells_.end(), chain.cells, chain.cells + chain.size);
    }
    forked |= left > 1;
    for (; left; --left) {
        int stone = options.first();
        options.toggle(stone);
        placement.flip(stone);
        if (!forked || remember(placement.flipped())) {
            if (sets_left_-- <= 0 && size() > found_before_) return false;
            if (!search(placement, forked)) return false;
        }
        placement.unflip();
    }
    return true;
}

// Adds a set to those seen, and tells whether it is new.
bool Outcomes::remember(const Cells& set) {
    if (seen_.size() < FEW_SETS) {
        if (std::find(seen_.begin(), seen_.end(), set) != seen_.end()) return false;
    } else {
        if (2 * seen_.size() >= table_.size()) grow_table();
        std::uint32_t tag = tag_of(set);
        std::size_t at = tag;
        for (; table_[at &= table_.size() - 1].number; ++at)
            if (table_[at].tag == tag && seen_[table_[at].number - 1] == set) return false;
        table_[at] = {tag, std::uint32_t(seen_.size() + 1)};
    }
    seen_.push_back(set);
    return true;
}

void Outcomes::grow_table() {
    table_.assign(8 * seen_.size(), Slot{});  // a power of two, as FEW_SETS is
    for (std::uint32_t number = 1; number <= seen_.size(); ++number) {
        std::uint32_t tag = tag_of(seen_[number - 1]);
        std::size_t at = tag;
        while (table_[at &= table_.size() - 1].number) ++at;
        table_[at] = {tag, number};
    }
}

}  // namespace arena
