// Where the cells of a board lie in a set of bits, and what they are called.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bits.h"

namespace arena {

enum Color : std::uint8_t { BLACK, WHITE, NOBODY };

constexpr Color opponent(Color color) { return Color(color ^ 1); }

// Here a cell is a bit's place: axial (q, r) is bit `q + r * stride` from the centre's. So each
// direction is one shift, board order is bit order, and a spare bit parts each row from the next.
// The first `stride` bits are spare too. These values are no cells, and stand for other things:
constexpr int NO_CELL = 0, SWAP = 1, PASS = 2;

class Grid {
public:
    struct Row {
        int first, length;
    };

    Grid(int size, int stride) : size(size), stride(stride) {
        if (size < 2 || size > stride / 2) throw std::invalid_argument("no such board size");
        index_.resize(2 * size * stride);
        for (int r = 1 - size; r < size; ++r) {
            Row row{(r + size) * stride + 1 - size - std::min(r, 0), 2 * size - 1 - std::abs(r)};
            for (int cell = row.first; cell < row.first + row.length; ++cell) {
                index_[cell] = {std::uint8_t(cells.size()), std::uint8_t(rows.size())};
                cells.push_back(cell);
            }
            rows.push_back(row);
        }
    }

    // The cell's number in board order.
    int index(int cell) const { return index_[cell].in_board_order; }

    // The cell of that name, or NO_CELL.
    int find(std::string_view name) const {
        if (name.size() < 2 || name.size() > 3 || name[1] == '0') return NO_CELL;
        int row = name[0] - 'a', number = 0;
        for (char digit : name.substr(1)) {
            if (digit < '0' || digit > '9') return NO_CELL;
            number = 10 * number + digit - '0';
        }
        if (row < 0 || row >= int(rows.size()) || number > rows[row].length) return NO_CELL;
        return rows[row].first + number - 1;
    }

    // Writes at most three characters, and returns their end.
    char* write_name(char* text, int cell) const {
        int row = index_[cell].row, number = cell - rows[row].first + 1, tens = number >= 10;
        text[0] = char('a' + row);
        text[1] = '1';
        text[1 + tens] = char('0' + number - 10 * tens);
        return text + 2 + tens;
    }

    // The rows of a position text, from `symbol_at(cell)`.
    template <class SymbolAt>
    std::string write_rows(SymbolAt symbol_at) const {
        std::string text;
        for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
            if (!text.empty()) text += '/';
            for (int i = 0; i < row->length; ++i) text += symbol_at(row->first + i);
        }
        return text;
    }

    // Calls `put(cell, symbol)` for the rows of a position text, and returns what follows them.
    // Python has checked the text and words the errors; this only stays within bounds.
    template <class Put>
    std::string_view read_rows(std::string_view text, Put put) const {
        std::size_t at = 0;
        for (auto row = rows.rbegin(); row != rows.rend(); ++row, ++at)
            for (int i = 0; i < row->length; ++i) put(row->first + i, text.at(at++));
        return text.substr(at);
    }

    int size, stride;
    std::vector<int> cells;  // in board order
    std::vector<Row> rows;   // from the bottom

private:
    struct Index {
        std::uint8_t in_board_order, row;
    };
    std::vector<Index> index_;
};

}  // namespace arena
