//! A bot for arena that plays any game. It declares the option LegalMoves, so it needs no rules.

use std::io::{stdin, BufRead};
use std::time::Duration;

/// Picks one of `legal`, which is never empty, within `time`. `history` holds the moves so far.
fn choose<'a>(_history: &[String], legal: &'a [String], _time: Duration, rng: &mut Rng) -> &'a str {
    // A line such as `info string TEXT` or `info score cp 50` becomes the move's note in a replay.
    println!("info string one of {} moves", legal.len());
    &legal[rng.below(legal.len())]
}

/// Seeded for each match, so that the match can be repeated.
struct Rng(u64);

impl Rng {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E3779B97F4A7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58476D1CE4E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D049BB133111EB);
        (mixed >> 32) as usize % limit
    }
}

/// How long to think. A late move loses the match, so some of the time is kept back.
fn budget(go: &[&str], moves_played: usize) -> Duration {
    let number = |key: &str| go.windows(2).find(|pair| pair[0] == key)?[1].parse::<u64>().ok();
    let side = moves_played % 2 + 1; // if the players take turns
    let increment = number(&format!("p{side}inc")).unwrap_or(0);
    let ms = match number(&format!("p{side}time")) {
        Some(bank) => (bank / 20 + increment).min(bank / 2),
        None => number("movetime").unwrap_or(1000),
    };
    Duration::from_micros(900 * ms)
}

fn main() {
    let (mut history, mut legal, mut rng) = (Vec::new(), Vec::new(), Rng(0));
    let owned = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
    for line in stdin().lock().lines() {
        let line = line.expect("arena sends UTF-8");
        let words: Vec<&str> = line.split_whitespace().collect();
        // println! flushes, as it must: a reply that waits in a buffer loses on time.
        match words.as_slice() {
            ["ugi"] => {
                println!("id name @NAME@");
                println!("option name LegalMoves type check default true");
                println!("ugiok");
            }
            ["setoption", "name", "Seed", "value", seed] => rng = Rng(seed.parse().unwrap_or(0)),
            ["isready"] => println!("readyok"),
            ["position", "startpos"] => history.clear(),
            ["position", "startpos", "moves", moves @ ..] => history = owned(moves),
            ["legal", moves @ ..] => legal = owned(moves),
            ["go", limits @ ..] => {
                let best = choose(&history, &legal, budget(limits, history.len()), &mut rng);
                println!("bestmove {best}");
            }
            ["quit"] => break,
            _ => {}
        }
    }
}
