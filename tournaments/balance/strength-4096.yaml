# The first player's score when both sides are stronger.
games: [swarm-3]
openings: none
matches_per_pairing: 400
time: 600s # never reached: the iterations set the work
bots:
  - {name: a, use: &both "champion(iterations=4096, temperature=1)"}
  - {name: b, use: *both}
