// Speaks UGI with arena: reads commands on standard input, and answers on standard output.
#include <iostream>
#include <map>
#include <sstream>

#include "search.h"

using Words = std::vector<std::string>;

// What arena has said of the match so far.
struct Match {
    std::map<std::string, std::string> settings{{"Game", "swarm"}, {"Size", "0"}, {"Seed", "0"}};
    Words moves;
    Random random;
};

// The number that follows `key` in a command.
long number(const Words& words, const std::string& key, long otherwise) {
    auto found = std::find(words.begin(), words.end(), key);
    return words.end() - found < 2 ? otherwise : std::stol(found[1]);
}

// How long to think. A late move loses the match, so some of the time is kept back.
Clock::duration budget(const Words& go, Color turn) {
    std::string side = turn == BLACK ? "p1" : "p2";
    double ms = number(go, "movetime", 1000);
    if (long bank = number(go, side + "time", -1); bank >= 0)
        ms = std::min(bank / 20.0 + number(go, side + "inc", 0), bank / 2.0);
    return std::chrono::microseconds(long(900 * ms));
}

// The number of ways to play exactly `depth` more moves. `arena check` compares it with its own.
template <class Rules>
std::uint64_t perft(const State<Rules>& state, long depth) {
    if (depth <= 0) return 1;
    std::vector<Move<Rules>> moves;
    state.legal_moves(moves);
    if (depth == 1) return moves.size();
    std::uint64_t total = 0;
    for (const auto& move : moves) {
        State<Rules> child = state;
        child.push(move);
        total += perft(child, depth - 1);
    }
    return total;
}

// The `info` lines become the move's note in a replay.
void report(const Result& result) {
    double chance = std::clamp(result.value, 0.001, 0.999);
    long centipawns = std::lround(std::log(chance / (1 - chance)) / 0.00368208);  // arena's curve
    std::cout << "info nodes " << result.playouts << " score cp " << centipawns << " pv";
    for (const std::string& move : result.line) std::cout << ' ' << move;
    std::cout << "\ninfo string " << result.playouts << " playouts\n";
    std::cout << "bestmove " << result.line[0] << '\n';
}

template <class Rules>
void go(const Rules& rules, Match& match, const Words& words) {
    auto started = Clock::now();
    State<Rules> state(rules);
    for (const std::string& move : match.moves)
        if (!state.push(move)) throw std::invalid_argument(move + " is not a legal move");
    if (long depth = number(words, "perft", -1); depth >= 0)
        std::cout << "nodes " << perft(state, depth) << '\n';
    else if (state.is_over())
        std::cout << "bestmove none\n";
    else
        report(Search(state, match.random).run(started + budget(words, state.turn())));
}

// Calls `use(rules)` with the rules of the match.
template <class Use>
void with_rules(Match& match, Use use) {
    const std::string &game = match.settings["Game"], &pie = match.settings["Pie"];
    int size = std::stoi(match.settings["Size"]);
    if (game == "swarm") use(Swarm(size ? size : 3, pie == "true"));
    else if (game == "cilchefor") use(Cilchefor(size ? size : 7, pie != "false", MAX_SETS));
    else throw std::invalid_argument("this bot plays swarm and cilchefor, not " + game);
}

void identify() {
    std::cout << "id name @NAME@\n"
                 "option name Game type string default swarm\n"
                 "option name Size type spin default 0 min 0 max 9\n"
                 "option name Seed type spin default 0 min 0 max 2147483647\n"
                 "option name Pie type combo default default var default var true var false\n";
    for (const Option* option : Option::all)
        std::cout << "option name " << option->name << " type spin default " << option->value
                  << " min " << option->least << " max " << option->most << '\n';
    std::cout << "ugiok\n";
}

void set_option(Match& match, const std::string& name, const std::string& value) {
    match.settings[name] = value;
    for (Option* option : Option::all)
        if (name == option->name)
            option->value = std::clamp(std::stoi(value), option->least, option->most);
}

void obey(Match& match, const Words& words) {
    const std::string& command = words[0];
    if (command == "ugi") {
        identify();
    } else if (command == "setoption" && words.size() >= 5) {  // setoption name N value V
        set_option(match, words[2], words[4]);
    } else if (command == "isready") {
        with_rules(match, [](const auto&) { std::cout << "readyok\n"; });
    } else if (command == "uginewgame") {  // clear here whatever you keep from move to move
        match.moves.clear();
        match.random = Random(std::stoull(match.settings["Seed"]));
    } else if (command == "position") {  // position startpos moves M M ...
        if (words.size() < 2 || words[1] != "startpos")
            throw std::invalid_argument("a position must begin with startpos");
        match.moves.assign(words.size() > 3 ? words.begin() + 3 : words.end(), words.end());
    } else if (command == "go") {
        with_rules(match, [&](const auto& rules) { go(rules, match, words); });
    }
}

int main() {
    Match match;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream stream(line);
        Words words;
        for (std::string word; stream >> word;) words.push_back(word);
        if (words.empty()) continue;
        if (words[0] == "quit") break;
        try {
            obey(match, words);
        } catch (const std::exception& error) {
            std::cerr << "cannot obey '" << line << "': " << error.what() << '\n';
            return 1;
        }
        std::cout.flush();  // a reply that waits in the buffer loses on time
    }
}
