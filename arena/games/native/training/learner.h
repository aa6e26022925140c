// Gradient descent for a `Network`.
#pragma once

#include <fstream>
#include <utility>

#include "../rules/dice.h"
#include "../search/network.h"

namespace arena {

// Keeps the weights as real numbers, and `net` as their rounded copy.
class Learner {
public:
    Learner(int features, Dice& dice) : net(features), rows_(features + 1) {
        for (Row& row : rows_)
            for (float& weight : row.weights) weight = (dice.pick(2001) - 1000) * 3e-5f;
        for (float& weight : rows_.back().weights) weight *= 5;
        for (std::size_t feature = 0; feature < rows_.size(); ++feature) publish(feature);
    }

    // Notes which way the weights should move for one position, and returns its squared error.
    float observe(const std::vector<std::uint16_t>& features, float target) {
        Network::Row sum{};
        for (int feature : features) net.add(sum, feature);
        float error = target - net.value(sum);
        Row& output = rows_.back();
        Numbers slope;
        for (int i = 0; i < WIDTH; ++i) {
            slope[i] = sum[i] > 0 ? error * output.weights[i] : 0;
            output.slope[i] += error * std::max<float>(sum[i], 0) / Network::UNIT;
        }
        output.seen = true;
        for (int feature : features) {
            for (int i = 0; i < WIDTH; ++i) rows_[feature].slope[i] += slope[i];
            rows_[feature].seen = true;
        }
        return error * error;
    }

    // One step of RMSProp, for the features that were seen since the last.
    void step(float rate) {
        for (std::size_t feature = 0; feature < rows_.size(); ++feature) {
            Row& row = rows_[feature];
            if (!std::exchange(row.seen, false)) continue;
            float share = std::max(1 / ++row.steps, 0.005f);
            for (int i = 0; i < WIDTH; ++i) {
                float slope = std::exchange(row.slope[i], 0.0f);
                // The tiny term keeps the average clear of subnormal numbers, which are slow.
                row.square[i] += share * (slope * slope + 1e-12f - row.square[i]);
                row.weights[i] += rate * slope / (std::sqrt(row.square[i]) + 1e-2f);
            }
            publish(feature);
        }
    }

    void save(const std::string& path) const {
        std::ofstream file(path, std::ios::binary);
        file.exceptions(std::ios::failbit | std::ios::badbit);
        for (const auto& row : net.rows)
            for (int weight : row) file.put(char(weight & 255)).put(char(weight >> 8));
        file.close();
    }

    Network net;

private:
    static constexpr int WIDTH = Network::WIDTH;
    using Numbers = std::array<float, WIDTH>;

    struct Row {
        Numbers weights{}, slope{}, square{};  // the last is a running average of squared slopes
        float steps = 0;
        bool seen = false;
    };

    void publish(std::size_t feature) {
        for (int i = 0; i < WIDTH; ++i) {
            float units = rows_[feature].weights[i] * Network::UNIT;
            net.rows[feature][i] = std::int16_t(int(units + std::copysign(0.5f, units)));
        }
    }

    std::vector<Row> rows_;
};

}  // namespace arena
