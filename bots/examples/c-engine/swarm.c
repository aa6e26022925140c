/* A small Swarm engine that speaks UGI. It places where it has the most friendly neighbours.
 *
 *   cc -O2 -o swarm swarm.c && arena duel cmd:./swarm random
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPAN 9 /* rows of the largest board, with an empty border */

static const int STEPS[6] = {1, -1, SPAN, -SPAN, SPAN + 1, -SPAN - 1};
static int size = 3;
static int board[SPAN * SPAN]; /* heights: the mover's are positive, the rival's negative */

static int row_length(int row) { return 2 * size - 1 - abs(row - (size - 1)); }

/* Rows above the middle shift right, so that the same six steps serve everywhere. */
static int cell_at(int row, int number) {
    int shift = row < size ? 0 : row - (size - 1);
    return (row + 1) * SPAN + number + shift;
}

static int neighbors(int cell, int lowest, int highest) {
    int count = 0;
    for (int i = 0; i < 6; i++) {
        int height = board[cell + STEPS[i]];
        count += lowest <= height && height <= highest;
    }
    return count;
}

static void play(const char *move) {
    /* Every other move ends by changing sides. For a swap, the two changes cancel out. */
    if (strcmp(move, "swap") == 0) return;
    int row = move[0] - 'a', number = atoi(move + 1);
    if (row < 0 || row > 2 * size - 2 || number < 1 || number > row_length(row)) return;
    int cell = cell_at(row, number);
    if (board[cell] < 0) {
        board[cell] = neighbors(cell, 1, 1);
        for (int i = 0; i < 6; i++)
            if (board[cell + STEPS[i]] == 1) board[cell + STEPS[i]] = 0;
    } else {
        board[cell] = 1;
    }
    for (int i = 0; i < SPAN * SPAN; i++) board[i] = -board[i];
}

/* A capture is compulsory, and so is the one with the most attackers. */
static int merit(int cell) {
    int attackers = neighbors(cell, 1, 1);
    if (board[cell] < 0 && attackers > -board[cell]) return 10 * attackers;
    return board[cell] == 0 ? neighbors(cell, 1, 6) : -1;
}

static void choose(void) {
    int best = -1, best_row = 0, best_number = 1;
    for (int row = 0; row < 2 * size - 1; row++)
        for (int number = 1; number <= row_length(row); number++) {
            int value = merit(cell_at(row, number)) * 100 + rand() % 100;
            if (value > best) best = value, best_row = row, best_number = number;
        }
    printf("bestmove %c%d\n", 'a' + best_row, best_number);
}

int main(void) {
    static char line[1 << 16];
    int value;
    while (fgets(line, sizeof line, stdin) && strncmp(line, "quit", 4) != 0) {
        line[strcspn(line, "\r\n")] = '\0';
        if (strcmp(line, "ugi") == 0) {
            puts("id name swarm-in-c\nugiok");
        } else if (strcmp(line, "isready") == 0) {
            puts("readyok");
        } else if (sscanf(line, "setoption name Size value %d", &value) == 1) {
            size = value == 4 ? 4 : 3;
        } else if (sscanf(line, "setoption name Seed value %d", &value) == 1) {
            srand((unsigned)value);
        } else if (strncmp(line, "position startpos", 17) == 0) {
            memset(board, 0, sizeof board);
            for (char *word = strtok(line + 17, " "); word; word = strtok(NULL, " "))
                if (strcmp(word, "moves") != 0) play(word);
        } else if (strncmp(line, "go", 2) == 0) {
            choose();
        }
        fflush(stdout); /* a reply that waits in the buffer loses on time */
    }
    return 0;
}
