# The tournament that arena 0.1.0 played into matches.db, with --skip-broken. Never remake that file.
format: swiss
rounds: 2
seed: 7
time: 10s+1s
openings: 2
rating: {mu: 1500, sigma: 500, beta: 250}
games: [swarm, {name: cilchefor, size: 5}]
bots:
  - {name: Zoë, use: greedy}
  - {name: quick, use: mcts, params: {iterations: 20}, time: 20s}
  - bots.py:Cheat
  - bots.py:Broken
