// The methods of `State` that bots call in their loops. twins.py borrows the rest from Python.
#include "state.h"

#include <nanobind/stl/string.h>

#include <climits>

#include "../rules/cilchefor.h"
#include "../rules/swarm.h"
#include "courtesy.h"

namespace arena {
namespace {

using namespace nb::literals;

// Empty, which is neither a move nor a cell, unless `value` is a string of ASCII.
std::string_view text_of(nb::handle value) {
    PyObject* text = value.ptr();
    if (!PyUnicode_Check(text) || !PyUnicode_IS_ASCII(text)) return {};
    return {static_cast<const char*>(PyUnicode_DATA(text)),
            std::size_t(PyUnicode_GET_LENGTH(text))};
}

nb::object python(const char* module, const char* name) {
    return nb::module_::import_(module).attr(name);
}

Dice dice_from(nb::handle rng) {
    Word seed = PyLong_AsUnsignedLongLongMask(rng.attr("getrandbits")(64).ptr());
    if (PyErr_Occurred()) throw nb::python_error();
    return Dice(seed);
}

template <class Rules>
nb::object name_of(const State<Rules>& state, int cell) {
    return nb::borrow(PyTuple_GET_ITEM(state.setting->names.ptr(), state.rules().grid.index(cell)));
}

template <class Rules>
int cell_from(const State<Rules>& state, nb::handle name) {
    if (int cell = state.rules().grid.find(text_of(name))) return cell;
    state.setting->game.attr("_index")(name);  // raises
    throw nb::value_error("not a cell");
}

template <class Rules>
Color color_from(const State<Rules>& state, nb::handle value) {
    const nb::object* colors = state.setting->colors;
    if (value.is(colors[BLACK])) return BLACK;
    if (value.is(colors[WHITE])) return WHITE;
    return colors[BLACK].type()(value).is(colors[BLACK]) ? BLACK : WHITE;
}

template <class Rules>
void create(State<Rules>* state, nb::object game, const Rules& rules, nb::handle position) {
    nb::tuple names(game.attr("cells"));
    if (names.size() != rules.grid.cells.size()) throw nb::value_error("rules of another board");
    auto now = rules.read(text_of(position));
    nb::object color = python("arena.games.color", "Color");
    typename State<Rules>::Setting setting{
        rules, game, names, {color.attr("BLACK"), color.attr("WHITE"), nb::none()}};
    new (state) State<Rules>{std::make_shared<decltype(setting)>(std::move(setting)), now, nullptr};
}

template <class Rules>
auto after(const Rules& rules, typename Rules::Position now, nb::handle move) {
    std::string_view text = text_of(move);
    Courtesy courtesy;
    return rules.after(now, text, courtesy);
}

// Taken by value, `state` is safe from other threads while the GIL is released.
template <class Rules>
State<Rules> child(State<Rules> state, nb::handle move) {
    auto next = after(state.rules(), state.now, move);
    if (!next) {
        nb::cast(state).attr("_refuse")(move);  // raises
        throw std::logic_error("the C++ rules refuse a move that the Python rules accept");
    }
    using Step = typename State<Rules>::Step;
    state.last = std::make_shared<Step>(Step{state.now, nb::borrow(move), std::move(state.last)});
    state.now = *next;
    return state;
}

template <class Rules>
nb::object pop(State<Rules>& state) {
    auto step = state.last;
    if (!step) throw nb::index_error("there is no move to take back");
    state.now = step->before;
    state.last = step->earlier;
    return step->move;
}

template <class Rules>
nb::tuple history(const State<Rules>& state) {
    auto last = state.last;
    nb::list moves;
    for (auto* step = last.get(); step; step = step->earlier.get()) moves.append(step->move);
    moves.reverse();
    return nb::tuple(moves);
}

template <class Rules>
std::string random_move(const State<Rules>& state, nb::handle rng) {
    Dice dice = dice_from(rng);
    auto now = state.now;
    const Rules& rules = state.rules();
    typename Rules::Move move{};
    if (Courtesy courtesy; rules.roll(now, dice, courtesy, move)) return rules.spell(move);
    refuse_as_over();
}

template <class Rules>
nb::object playout(const State<Rules>& state, nb::handle rng) {
    Dice dice = dice_from(rng);
    auto now = state.now;
    const Rules& rules = state.rules();
    typename Rules::Move move{};
    for (Courtesy courtesy; rules.roll(now, dice, courtesy, move);) continue;
    return state.setting->colors[rules.leader(now)];
}

nb::object to_python(double score) { return nb::float_(score); }

nb::object to_python(const Swarm::Score& sizes) {
    auto groups = std::find(sizes.begin(), sizes.end(), 0) - sizes.begin();
    nb::object tuple = nb::steal(PyTuple_New(groups));
    if (!tuple) throw nb::python_error();
    for (int i = 0; i < groups; ++i) PyTuple_SET_ITEM(tuple.ptr(), i, PyLong_FromLong(sizes[i]));
    return tuple;
}

// A list of a known length, quicker to fill than by appending.
class FixedList {
public:
    explicit FixedList(std::size_t length) : list(nb::steal<nb::list>(PyList_New(length))) {
        if (!list.is_valid()) throw nb::python_error();
    }
    void add(nb::object item) { PyList_SET_ITEM(list.ptr(), filled_++, item.release().ptr()); }

    nb::list list;

private:
    Py_ssize_t filled_ = 0;
};

nb::list legal_moves(const State<Swarm>& state) {
    Word cells = state.rules().playable_cells(state.now);
    bool can_swap = state.rules().can_swap(state.now);
    FixedList moves(count(cells));
    for_each(cells, [&](int cell) { moves.add(name_of(state, cell)); });
    if (can_swap) moves.list.append("swap");
    return moves.list;
}

// Cilchefor's placements, found without touching a Python object.
struct Listing {
    Listing(const Cilchefor& rules, const Cilchefor::Position now) : bare(rules.allowed(now)) {
        Courtesy courtesy;
        Turn turn(rules.grid, now.mine, now.theirs, courtesy);
        Cells flipping = bare & may_flip(rules.grid, now.mine, now.theirs);
        if (flipping) turn.find_loops();
        bare = bare - flipping;
        flipping.for_each([&](int cell) {
            if (!outcomes.add(turn, cell, rules.max_sets)) cut_short.push_back(cell);
        });
    }

    Cells bare;         // where nothing flips
    Outcomes outcomes;  // of the other cells
    std::vector<int> cut_short;
};

nb::object spelled(const Grid& grid, Span chain) {
    char text[Chain::MOST * 4];
    std::size_t length = write_chain(text, grid, chain) - text;
    nb::object move = nb::steal(PyUnicode_New(length, 127));
    if (!move) throw nb::python_error();
    std::copy_n(text, length, static_cast<char*>(PyUnicode_DATA(move.ptr())));
    return move;
}

nb::list legal_moves(const State<Cilchefor>& state) {
    const Cilchefor& rules = state.rules();
    if (Cilchefor::is_over(state.now)) return {};
    bool can_swap = rules.can_swap(state.now);
    Listing listing(rules, state.now);
    for (int cell : listing.cut_short)
        python("arena.games.cilchefor.flips", "warn_of_cap")(name_of(state, cell), 1);

    const Outcomes& outcomes = listing.outcomes;
    FixedList moves(listing.bare.size() + outcomes.size());
    int next = 0;
    auto add_outcomes_before = [&](int cell) {
        for (; next < outcomes.size() && outcomes[next].front() < cell; ++next) {
            Span chain = outcomes[next];
            moves.add(chain.size == 1 ? name_of(state, chain.front()) : spelled(rules.grid, chain));
        }
    };
    listing.bare.for_each([&](int cell) {
        add_outcomes_before(cell);
        moves.add(name_of(state, cell));
    });
    add_outcomes_before(INT_MAX);
    if (can_swap) moves.list.append("swap");
    if (moves.list.size() == 0) moves.list.append("pass");
    return moves.list;
}

template <class Rules, class... RulesArguments>
void bind_state(nb::module_& module, const char* name) {
    using S = State<Rules>;
    nb::class_<S> type(module, name, nb::is_weak_referenceable());
    nb::class_<Rules>(type, "_Rules").def(nb::init<RulesArguments...>());
    auto def = [&](const char* method, auto function, auto... arguments) {
        nb::object doc = python("arena.games.state", "State").attr(method).attr("__doc__");
        type.def(method, function, arguments..., doc.is_none() ? "" : nb::str(doc).c_str());
    };
    auto move = "move"_a.none(), cell = "cell"_a.none(), rng = "rng"_a.none();

    type.def("__init__", create<Rules>, "game"_a, "rules"_a, "position"_a);
    type.def_prop_ro("game", [](const S& s) { return s.setting->game; });
    type.def_prop_ro("turn", [](const S& s) { return s.setting->colors[s.now.turn]; });
    type.def_prop_ro("history", history<Rules>);
    def("legal_moves", [](const S& s) { return legal_moves(s); });
    def(
        "is_legal", [](const S& s, nb::handle m) { return bool(after(s.rules(), s.now, m)); },
        move);
    def("push", [](S& s, nb::handle m) { s = child(s, m); }, move);
    def("child", [](const S& s, nb::handle m) { return child(s, m); }, move);
    def("pop", pop<Rules>);
    def("copy", [](const S& s) { return s; });
    def("is_over", [](const S& s) { return s.rules().is_over(s.now); });
    def("winner", [](const S& s) {
        return s.setting->colors[s.rules().is_over(s.now) ? s.rules().leader(s.now) : NOBODY];
    });
    def(
        "score",
        [](const S& s, nb::handle color) {
            return to_python(s.rules().score(s.now, color_from(s, color)));
        },
        "color"_a.none());
    def(
        "color_at",
        [](const S& s, nb::handle name) {
            return s.setting->colors[Rules::color_at(s.now, cell_from(s, name))];
        },
        cell);
    def(
        "height_at",
        [](const S& s, nb::handle name) { return Rules::height_at(s.now, cell_from(s, name)); },
        cell);
    def("random_move", random_move<Rules>, rng);
    def("playout", playout<Rules>, rng);
    def("position", [](const S& s) { return s.rules().write(s.now); });
    def("key", [](const S& s) { return s.rules().key(s.now); });
}

}  // namespace

void refuse_as_over() {
    PyErr_SetString(python("arena.games.state", "IllegalMoveError").ptr(), "the game is over");
    throw nb::python_error();
}

void bind_states(nb::module_& module) {
    bind_state<Swarm, int, bool>(module, "SwarmState");
    bind_state<Cilchefor, int, bool, int>(module, "CilcheforState");
}

}  // namespace arena
