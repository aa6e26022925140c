#include "flips.h"

#include "dice.h"

namespace arena {
namespace {

// Whether `a` lists before `b`: member by member in board order, a prefix first.
bool lists_before(const Cells& a, const Cells& b) {
    if (a == b) return false;
    int differs = (a ^ b).nth(0);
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

Cells Placement::flippable() {
    pulse_.tick(chain_.size);
    Cells found, unvisited = flipped();
    Chain queue;  // breadth first, so that each chain stone is met at its depth
    queue.push(chain_.cells[0]);
    for (int at = 0, depth = 0, layer_end = 1; at < queue.size; ++at) {
        if (at == layer_end) ++depth, layer_end = queue.size;
        int flipper = queue.cells[at];
        Ring touched = contacts(friends_.ring(flipper), enemies_.ring(flipper));
        if (touched && !reaches(depth + 2)) break;
        for_each(touched, [&](int direction) {
            int stone = flipper + Cells::STEPS[direction];
            if (spares_a_loop(stone)) found.add(stone);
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
    bool reached = has_path(friends_ ^ flipped(), chain_.cells[0], length, pulse_);
    if (reached)
        least_reach_ = length;
    else
        most_reach_ = length - 1;
    return reached;
}

// The flips so far spared a loop, so one more can matter only if it is in a loop itself.
bool Placement::spares_a_loop(int stone) {
    if (in_no_loop_.has(stone)) return true;
    if (!loops_found_) {
        if (!may_be_in_loop(old_enemies_, stone)) {
            in_no_loop_.add(stone);
            return true;
        }
        loops_found_ = true;
        in_no_loop_ = old_enemies_;
        loops_.reserve(8);
        any_loop(board_, old_enemies_, [&](const Cells& loop) {
            loops_.push_back(loop);
            in_no_loop_ = in_no_loop_ - loop;
            return false;
        });
    }
    auto is_spared = [&](const Cells& loop) { return !loop.has(stone) && !(loop - enemies_); };
    return loops_.empty() || std::any_of(loops_.begin(), loops_.end(), is_spared);
}

bool Outcomes::find(Placement& placement, int max_sets) {
    found_.clear();
    cells_.clear();
    seen_.clear();
    table_.clear();
    sets_left_ = max_sets - 1;  // the empty set is the first
    bool complete = search(placement, false);
    if (found_.size() > 1)
        std::sort(found_.begin(), found_.end(), [](const Outcome& a, const Outcome& b) {
            return lists_before(a.flipped, b.flipped);
        });
    return complete;
}

void Outcomes::copy_chain(const Outcome& outcome, Chain& chain) const {
    chain.size = 0;
    for (int at = outcome.first; at < outcome.last; ++at) chain.push(cells_[at]);
}

// Until there has been a choice of flips, no set can come up twice.
bool Outcomes::search(Placement& placement, bool forked) {
    Cells options = placement.flippable();
    if (!options) {
        int first = int(cells_.size());
        for (std::int16_t cell : placement.chain()) cells_.push_back(cell);
        found_.push_back({placement.flipped(), first, int(cells_.size())});
        return true;
    }
    forked = forked || options.size() > 1;
    bool complete = true;
    options.for_each([&](int stone) {
        if (!complete) return;
        placement.flip(stone);
        if (!forked || remember(placement.enemies()))
            complete = sets_left_-- > 0 && search(placement, forked);
        placement.unflip();
    });
    return complete;
}

// Adds a set to an open-addressed table, and tells whether it is new.
bool Outcomes::remember(const Cells& set) {
    if (2 * seen_.size() >= table_.size()) {
        std::vector<Slot> old;
        if (!seen_.empty()) old.swap(table_);
        table_.assign(std::max<std::size_t>(64, 4 * old.size()), Slot{});
        for (Slot slot : old) {
            if (!slot.number) continue;
            std::size_t at = slot.tag;
            while (table_[at &= table_.size() - 1].number) ++at;
            table_[at] = slot;
        }
    }
    std::uint32_t tag = tag_of(set);
    std::size_t at = tag;
    for (; table_[at &= table_.size() - 1].number; ++at)
        if (table_[at].tag == tag && seen_[table_[at].number - 1] == set) return false;
    seen_.push_back(set);
    table_[at] = {tag, std::uint32_t(seen_.size())};
    return true;
}

}  // namespace arena
