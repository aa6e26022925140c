# Every built-in bot on the largest board with a short clock. None should forfeit a match,
# even with every core busy.
name: deadlines
time: 20ms
matches_per_pairing: 4
games:
  - {name: cilchefor, size: 9}
bots: [random, greedy, alphabeta, mcts, champion]
