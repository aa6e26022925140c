// Runs the champion's tree for a number of iterations or for a time.
#include <nanobind/stl/string.h>

#include "../search/cilchefor_judge.h"
#include "../search/swarm_judge.h"
#include "../search/tree.h"
#include "courtesy.h"
#include "state.h"

namespace arena {
namespace {

using namespace nb::literals;

struct TimeUp {};

// One iteration may meet a path search that runs for very long, so the clock can cut it short.
class Stopwatch : public Courtesy {
public:
    double seconds() const {
        return std::chrono::duration<double>(Clock::now() - started_).count();
    }

    double throws_at = INFINITY;

private:
    void beat() override {
        Courtesy::beat();
        if (seconds() > throws_at) throw TimeUp{};
    }

    Clock::time_point started_ = Clock::now();
};

template <class Judge>
class Search {
public:
    using S = State<typename Judge::Rules>;

    Search(const S& state, nb::bytes weights, std::size_t memory)
        : game_(state.setting->game),
          tree_(state.rules(), {weights.c_str(), weights.size()}, memory) {}

    std::string by_iterations(const S& state, std::uint64_t iterations) {
        return choose(state, [&](Stopwatch& watch) {
            for (; iterations && !tree_.is_done(); --iterations) tree_.grow(watch);
        });
    }

    // Stops before `aim` seconds if no other move can catch up by then, and goes on to `limit` for
    // as long as the choice is in doubt.
    std::string by_time(const S& state, double aim, double limit) {
        return choose(state, [&](Stopwatch& watch) {
            watch.throws_at = limit;
            for (std::uint64_t grown = 1; !tree_.is_done() && watch.seconds() < limit; ++grown) {
                tree_.grow(watch);
                if (grown % 32) continue;
                double still_to_come = grown * (aim / watch.seconds() - 1);
                if (tree_.lead() > std::max(still_to_come, 0.0)) break;
            }
        });
    }

private:
    template <class Think>
    std::string choose(const S& state, Think think) {
        if (!game_.equal(state.setting->game) || state.rules().grid.size != tree_.rules().grid.size)
            throw nb::value_error("this search was made for another board");
        auto now = state.now;
        if (tree_.rules().is_over(now)) refuse_as_over();
        if (busy_) throw std::runtime_error("this search is already running");
        busy_ = true;
        std::unique_ptr<bool, void (*)(bool*)> release(&busy_, [](bool* busy) { *busy = false; });

        Stopwatch watch;
        tree_.start(now, watch);
        try {
            think(watch);
        } catch (TimeUp) {
            // The tree is as the last whole iteration left it.
        }
        watch.throws_at = INFINITY;
        return tree_.best_move(watch);
    }

    nb::object game_;
    Tree<Judge> tree_;
    bool busy_ = false;  // read and written only with the GIL held
};

template <class Judge>
void bind_search(nb::module_& module, const char* name) {
    using Bound = Search<Judge>;
    nb::class_<Bound>(module, name)
        .def("choose_by_iterations", &Bound::by_iterations, "state"_a, "iterations"_a)
        .def("choose_by_time", &Bound::by_time, "state"_a, "aim"_a, "limit"_a);
    auto create = [](const typename Bound::S& state, nb::bytes weights, std::size_t memory) {
        return new Bound(state, weights, memory);
    };
    module.def("search", create, "state"_a, "weights"_a, "memory"_a);
}

}  // namespace

void bind_searches(nb::module_& module) {
    bind_search<SwarmJudge>(module, "SwarmSearch");
    bind_search<CilcheforJudge>(module, "CilcheforSearch");
}

}  // namespace arena
