# Nine bots in a Swiss, so each round has a bye. They do a fixed amount of work,
# which makes every run of this file give the same matches.
name: swiss
format: swiss
rounds: 5
time: 5s
games:
  - {name: swarm, size: 3}
  - {name: cilchefor, size: 5}
bots:
  - random
  - greedy
  - {name: depth-1, use: alphabeta, params: {depth: 1}}
  - {name: depth-2, use: alphabeta, params: {depth: 2}}
  - {name: mcts-10, use: mcts, params: {iterations: 10}}
  - {name: mcts-30, use: mcts, params: {iterations: 30}}
  - {name: mcts-100, use: mcts, params: {iterations: 100}}
  - {name: mcts-300, use: mcts, params: {iterations: 300}}
  - {name: mcts-1000, use: mcts, params: {iterations: 1000}}
