# Play it with: arena run tournament.yaml
# After changing the bot, add --fresh.
format: gauntlet        # the first bot against each of the others; or round-robin, swiss
time: 20ms              # for each move
matches_per_pairing: 10
games:
  - {name: swarm, sizes: [3]}
  # - {name: cilchefor, sizes: [5]}
bots:
  - example-bot
  - random
  - greedy
  - alphabeta
  - mcts
