# The champion against the two other searchers at equal time: about 10 minutes on two cores.
# For one board's result: arena report results/strength --game swarm --size 4
name: strength
format: gauntlet
time: 20ms
matches_per_pairing: 100
games:
  - {name: swarm, sizes: [3, 4]}
  - {name: cilchefor, sizes: [5, 7]}
bots: [champion, mcts, alphabeta]
