#include "state.h"

NB_MODULE(_core, module) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("popcnt")) throw nanobind::import_error("the CPU lacks POPCNT");
#endif
    // A bot may well keep states until the process ends.
    nanobind::set_leak_warnings(false);
    arena::bind_states(module);
    arena::bind_searches(module);
}
