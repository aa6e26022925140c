# Four built-in bots on four boards: about a minute on two cores.
name: demo
time: 25ms
matches_per_pairing: 4
games:
  - {name: swarm, sizes: [3, 4]}
  - {name: cilchefor, sizes: [5, 6]}
bots: [random, greedy, alphabeta, mcts]
