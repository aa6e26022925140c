# The champion against mcts when each adds as many lines to its tree, so that speed plays no part.
# Every run of this file gives the same matches.
name: equal-iterations
time: 5s # never reached: the iterations set the work
matches_per_pairing: 100
games:
  - {name: swarm, sizes: [3, 4]}
  - {name: cilchefor, sizes: [5, 7]}
bots:
  - {name: champion, use: champion, params: {iterations: 200}}
  - {name: mcts, use: mcts, params: {iterations: 200}}
