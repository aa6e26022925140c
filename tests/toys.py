"""A game in which each side names a number, and bots whose numbers show which code they ran."""

import subprocess
from collections import defaultdict

import pytest

from arena.errors import InputError
from tests.processes import play, records, write, write_tournament

HIGH = """from arena import Color, Game, State
class Numbers(State):
    turn = property(lambda self: [Color.BLACK, Color.WHITE][len(self.history) % 2])
    def legal_moves(self): return list("123456789") if len(self.history) < {length} else []
    def apply(self, move): pass
    def winner(self):
        black, white = self.history[:2] if len(self.history) == {length} else "00"
        return None if black == white else Color.BLACK if black > white else Color.WHITE
class High(Game):
    name, state_class = "high", Numbers
"""

# Each engine answers with what `number` gives, which is defined in another file.
PYTHON_ENGINE = """import sys
from plan import number
for line in sys.stdin:
    answers = {"ugi": "ugiok", "isready": "readyok", "go": f"bestmove {number}"}
    if answer := answers.get(line.split()[0]):
        print(answer, flush=True)
"""
NODE_ENGINE = """const {number} = require('./plan.js');
const answers = {ugi: 'ugiok', isready: 'readyok', go: `bestmove ${number}`};
require('readline').createInterface({input: process.stdin}).on('line', line => {
  const answer = answers[line.split(' ')[0]];
  if (answer) console.log(answer);
});
"""
C_ENGINE = r"""#include <stdio.h>
#include <string.h>
int number(void);
int main(void) {
    for (char line[999]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        if (!strcmp(line, "ugi\n")) puts("ugiok");
        if (!strcmp(line, "isready\n")) puts("readyok");
        if (!strncmp(line, "go", 2)) printf("bestmove %d\n", number());
    }
}
"""
RUST_ENGINE = """mod plan;
fn main() {
    for line in std::io::stdin().lines() {
        match line.unwrap().split(' ').next().unwrap() {
            "ugi" => println!("ugiok"),
            "isready" => println!("readyok"),
            "go" => println!("bestmove {}", plan::NUMBER),
            _ => {}
        }
    }
}
"""
JAVA_ENGINE = """public class Wren {
    public static void main(String[] arguments) {
        for (var lines = new java.util.Scanner(System.in); lines.hasNextLine();) {
            String word = lines.nextLine().split(" ")[0];
            if (word.equals("ugi")) System.out.println("ugiok");
            if (word.equals("isready")) System.out.println("readyok");
            if (word.equals("go")) System.out.println("bestmove " + Plan.number());
        }
    }
}
"""


def bot(answer, first="pass", top=""):
    """The source of a bot that does `first` and then names the value of `answer`."""
    return f"""import os
from pathlib import Path
from arena import Bot
HERE = Path(__file__).parent
{top}
class Toy(Bot):
    def choose_move(self, state, clock):
        {first}
        return str({answer})
"""


def reads(name):
    return f"(HERE / {name!r}).read_text()"


def late(answer):
    """A bot that says 1, and needs `answer` only to reply to a 2."""
    return bot(f"{answer} if list(state.history) == ['2'] else 1")


def editor(deeds, answer=5):
    """A rival that stands in for an author who saves files during a run, at exact moments.

    `deeds` has a statement for some of its `turn`s, which count from 0 over the whole run.
    """
    count = "with open(HERE / 'turns', 'a') as log: turn = log.tell(); log.write('.')"
    return bot(answer, f"{count}\n        exec({deeds!r}.get(turn, ''))")


def saves(name, text):
    return f"(HERE / {name!r}).write_text({text!r})"


def enter(folder, bots, files=None, length=2, **keys):
    """Write a project. Its rivals two.py and five.py always name those numbers."""
    rest = {"high.py": HIGH.format(length=length), "two.py": bot(2), "five.py": bot(5)}
    new = {name: text for name, text in rest.items() if not (folder / name).exists()}
    write(folder, new | (files or {}))
    write_tournament(folder, games=["./high.py"], bots=bots, openings="none", **keys)


def run(folder, workers=1, **options):
    """Play the project's tournament, and return the folder of results."""
    return play(folder, workers=workers, **options).folder


def refusal(folder, **options):
    with pytest.raises(InputError) as refused:
        run(folder, **options)
    return str(refused.value)


def said(results, name="ada"):
    """The numbers that the bot has named in the stored matches, under each of its fingerprints."""
    found = defaultdict(set)
    for record in records(results):
        for side, color in enumerate(("black", "white")):
            if getattr(record, color) == name:
                own = range(side, len(record.moves), 2)
                chosen = (record.moves[n] for n in own if n >= record.opening)
                found[record.fingerprint[color]].update(map(int, chosen))
    return dict(found)


def versions(results, name="ada"):
    """The same, without the fingerprints."""
    return sorted(map(sorted, said(results, name).values()))


def shell(folder, command):
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
