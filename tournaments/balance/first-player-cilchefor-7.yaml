# The first player's score within 4 points, since these matches are long.
games: [cilchefor-7]
openings: none
matches_per_pairing: 610
time: 600s # never reached: the iterations set the work
bots:
  - {name: a, use: &both "champion(iterations=1024, temperature=1)"}
  - {name: b, use: *both}
