// What a native `State` holds.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

namespace arena {

namespace nb = nanobind;

template <class Rules>
struct State {
    using Position = typename Rules::Position;

    // What the states of one match have in common.
    struct Setting {
        Rules rules;
        nb::object game;
        nb::tuple names;       // of the cells
        nb::object colors[3];  // by `Color`
    };

    // The history is a list linked backwards that copies share, so a copy costs the same at any
    // move.
    struct Step {
        Position before;
        nb::object move;
        std::shared_ptr<const Step> earlier;
    };

    const Rules& rules() const { return setting->rules; }

    std::shared_ptr<const Setting> setting;
    Position now;
    std::shared_ptr<const Step> last;
};

// Raises `IllegalMoveError`.
[[noreturn]] void refuse_as_over();

void bind_states(nb::module_& module);
void bind_searches(nb::module_& module);

}  // namespace arena
