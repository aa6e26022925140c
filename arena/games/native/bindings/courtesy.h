#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <utility>

#include "../rules/pulse.h"

namespace arena {

// Once a call has run for a while, lets other threads run and raises what Ctrl-C raises. A short
// call pays nothing. While one lives, touch nothing that Python owns: work on copies.
class Courtesy : public Pulse {
public:
    using Clock = std::chrono::steady_clock;

    Courtesy() = default;
    Courtesy(const Courtesy&) = delete;
    ~Courtesy() {
        if (thread_) PyEval_RestoreThread(thread_);
    }

protected:
    void beat() override {
        if (thread_ && Clock::now() < next_look_) return;
        if (thread_) PyEval_RestoreThread(std::exchange(thread_, nullptr));
        if (PyErr_CheckSignals()) throw nanobind::python_error();
        thread_ = PyEval_SaveThread();
        next_look_ = Clock::now() + BETWEEN_LOOKS;
    }

private:
    // Taking the GIL back from a busy thread costs 5 ms, so not too often.
    static constexpr std::chrono::milliseconds BETWEEN_LOOKS{50};

    PyThreadState* thread_ = nullptr;
    Clock::time_point next_look_;
};

}  // namespace arena
