# A knock-out of seven bots, seeded in this order, so the first has a bye. They do a fixed
# amount of work, which makes every run of this file give the same matches.
name: cup
format: knockout
matches_per_pairing: 4
time: 5s
games: [swarm]
bots:
  - {name: mcts-1000, use: mcts, params: {iterations: 1000}}
  - {name: mcts-300, use: mcts, params: {iterations: 300}}
  - {name: mcts-100, use: mcts, params: {iterations: 100}}
  - {name: depth-2, use: alphabeta, params: {depth: 2}}
  - {name: mcts-30, use: mcts, params: {iterations: 30}}
  - greedy
  - random
