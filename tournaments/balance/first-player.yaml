# The first player's score within 2 points.
games: [swarm-3, swarm-4, cilchefor-5]
openings: none
matches_per_pairing: 2420
time: 600s # never reached: the iterations set the work
bots:
  - {name: a, use: &both "champion(iterations=1024, temperature=1)"}
  - {name: b, use: *both}
