# The first player's score when both sides are weaker.
games: [swarm-3, swarm-4, cilchefor-5, cilchefor-7]
openings: none
matches_per_pairing: 400
time: 600s # never reached: the iterations set the work
bots:
  - {name: a, use: &both "champion(iterations=256, temperature=1)"}
  - {name: b, use: *both}
