#pragma once

namespace arena {

// Work that may run long calls `tick` at each small step. A subclass gets control now and then,
// and may throw to end the work.
class Pulse {
public:
    void tick(int steps = 1) {
        if ((left_ -= steps) > 0) return;
        left_ = STEPS_A_BEAT;
        beat();
    }

private:
    static constexpr int STEPS_A_BEAT = 4096;
    virtual void beat() {}

    int left_ = STEPS_A_BEAT;
};

}  // namespace arena
