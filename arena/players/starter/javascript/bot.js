// A bot for arena that plays any game. It declares the option LegalMoves, so it needs no rules.
import { createInterface } from "node:readline";

// Picks one of `legal`, which is never empty, within `ms`. `history` holds the moves so far.
function choose(history, legal, ms) {
  // A line such as `info string TEXT` or `info score cp 50` becomes the move's note in a replay.
  console.log(`info string one of ${legal.length} moves`);
  return legal[Math.floor(random() * legal.length)];
}

// Like Math.random, but seeded for each match, so that the match can be repeated.
let seed = 0;
function random() {
  seed = (seed + 0x9e3779b9) | 0;
  let mixed = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed >>> 0) / 2 ** 32;
}

// How long to think. A late move loses the match, so some of the time is kept back.
function budget(go, movesPlayed) {
  const number = (key) => (go.includes(key) ? Number(go[go.indexOf(key) + 1]) : undefined);
  const side = movesPlayed % 2 === 0 ? "p1" : "p2"; // if the players take turns
  const bank = number(`${side}time`);
  if (bank === undefined) return 0.9 * (number("movetime") ?? 1000);
  return 0.9 * Math.min(bank / 20 + (number(`${side}inc`) ?? 0), bank / 2);
}

let history = [];
let legal = [];
for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...words] = line.trim().split(/\s+/);
  if (command === "ugi") {
    console.log("id name @NAME@");
    console.log("option name LegalMoves type check default true");
    console.log("ugiok");
  } else if (command === "setoption" && words[1] === "Seed") {
    seed = Number(words[3]); // setoption name Seed value N
  } else if (command === "isready") {
    console.log("readyok");
  } else if (command === "position") {
    history = words.slice(2); // position startpos moves M M ...
  } else if (command === "legal") {
    legal = words;
  } else if (command === "go") {
    console.log(`bestmove ${choose(history, legal, budget(words, history.length))}`);
  } else if (command === "quit") {
    process.exit();
  }
}
