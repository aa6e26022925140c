// Learns the champion's weights from games that it plays against itself: `make weights`.
//
// Each game is played by taking the move that the network rates best, now and then a random one.
// A position's target blends the values met later in its game with the result (TD-lambda).
// The dice are seeded and the arithmetic is exactly rounded, so every run writes the same files.
#include <cstdio>

#include "../search/cilchefor_judge.h"
#include "../search/rating.h"
#include "../search/swarm_judge.h"
#include "learner.h"

namespace arena {
namespace {

constexpr float LAMBDA = 0.7f;
constexpr float MARGIN = 2;  // the lead that counts as half a win
constexpr int RANDOM_MOVE_ONE_IN = 25;
constexpr int BATCH = 256;
constexpr int PASSES = 2;                  // how often a position is learnt from, on average
constexpr std::size_t REMEMBERED = 50000;  // positions
constexpr float FIRST_RATE = 1e-3f;

struct Sample {
    std::vector<std::uint16_t> features;  // none if the position is not to be learnt from
    float target;                         // for the mover
    bool left_at_random;
};

float margin(const Cilchefor& rules, const Cilchefor::Position& end, Color color) {
    double lead = rules.score(end, color) - rules.score(end, opponent(color));
    return float(lead) / (rules.grid.size - 3);
}

float margin(const Swarm& rules, const Swarm::Position& end, Color color) {
    int lead = rules.score(end, color)[0] - rules.score(end, opponent(color))[0];
    return (lead + (rules.leader(end) == color ? 1.0f : -1.0f)) * 2 / (rules.grid.size - 2);
}

template <class Judge>
std::vector<Sample> self_play(Judge& judge, const Network& net, Dice& dice) {
    const auto& rules = judge.rules;
    std::vector<Sample> samples;
    Pulse pulse;
    typename Judge::Position now, next;
    typename Judge::Rules::Move move;
    judge.forget();
    // Some games start from a long run of random moves, as a weak rival leads to such positions.
    int opening = dice.pick(dice.pick(8) ? 5 : int(rules.grid.cells.size()));
    while (opening-- > 0) rules.roll(now, dice, pulse, move);
    for (; !rules.is_over(now); now = next) {
        Sample sample{{}, -2, !dice.pick(RANDOM_MOVE_ONE_IN)};
        rate_moves(judge, net, now, pulse, [&](Label, const auto& child, float value) {
            if (value > sample.target) sample.target = value, next = child;
        });
        if (Judge::is_quiet(now)) {
            sample.features.reserve(2 * rules.grid.cells.size() + 16);
            judge.each_feature(now, [&](int feature) { sample.features.push_back(feature); });
        }
        if (sample.left_at_random) rules.roll(next = now, dice, pulse, move);
        samples.push_back(std::move(sample));
    }
    // A wide win teaches more than a narrow one, so the result is the lead and not just its sign.
    float lead = margin(rules, now, now.turn), later = lead / (std::abs(lead) + MARGIN);
    if (!samples.empty()) samples.back().target = -later;
    for (auto sample = samples.rbegin(); sample != samples.rend(); ++sample) {
        if (!sample->left_at_random) sample->target += LAMBDA * (-later - sample->target);
        later = sample->target;
    }
    return samples;
}

// The judges' boards take turns.
template <class Judge>
void train(std::vector<Judge> judges, int games, const std::string& path) {
    Dice dice(0);
    Learner learner(Judge::FEATURES, dice);
    std::vector<Sample> memory(REMEMBERED);
    std::size_t seen = 0;
    double error = 0;
    for (int game = 1; game <= games; ++game) {
        float rate = FIRST_RATE * (1.01f - float(game) / float(games));
        for (Sample& sample : self_play(judges[game % judges.size()], learner.net, dice)) {
            if (sample.features.empty()) continue;
            memory[seen++ % REMEMBERED] = std::move(sample);
            if (seen % (BATCH / PASSES)) continue;
            for (int i = 0; i < BATCH; ++i) {
                const Sample& chosen = memory[dice.pick(int(std::min(seen, REMEMBERED)))];
                error += 1e-5 * (learner.observe(chosen.features, chosen.target) - error);
            }
            learner.step(rate);
        }
        if (game % std::max(games / 10, 1) == 0)
            std::fprintf(stderr, "%d games, mean squared error %.4f\n", game, error);
    }
    learner.save(path);
}

}  // namespace
}  // namespace arena

int main(int argc, char** argv) {
    using namespace arena;
    std::string_view board = argc == 4 ? argv[1] : "";
    int games = argc == 4 ? std::atoi(argv[2]) : 0;
    if (games > 0 && (board == "swarm-3" || board == "swarm-4")) {
        train(std::vector{SwarmJudge({board.back() - '0', false})}, games, argv[3]);
    } else if (games > 0 && board == "cilchefor") {
        std::vector<CilcheforJudge> judges;
        for (int size : {5, 7, 5, 6, 7, 5, 7, 8, 5, 6, 7, 9})
            judges.emplace_back(Cilchefor(size, false, 1));
        train(judges, games, argv[3]);
    } else {
        std::fputs("usage: train swarm-3|swarm-4|cilchefor GAMES FILE\n", stderr);
        return 2;
    }
}
