// The numbers that you can set as ./@NAME@/(Exploration=50), and that `arena tune` can tune.
#pragma once

#include <vector>

struct Option {
    Option(const char* name, int value, int least, int most)
        : name(name), value(value), least(least), most(most) {
        all.push_back(this);
    }
    operator int() const { return value; }

    static inline std::vector<Option*> all;
    const char* name;
    int value, least, most;
};

// To add one, add a line with its name, its default, and its least and greatest values.
inline Option exploration{"Exploration", 70, 0, 500};  // in hundredths
inline Option expand_after{"ExpandAfter", 4, 1, 1000};  // visits before a node gets children
inline Option playouts{"Playouts", 0, 0, 1'000'000'000};  // at most, for a move; 0 is no limit
