# One first move for each group of cells that are alike by symmetry, with no swap.
games: [cilchefor-5(pie=false)]
openings: [a1, a2, a3, b2, b3, c3, c4, d4, e5]
matches_per_pairing: 1080
time: 600s # never reached: the iterations set the work
bots:
  - {name: a, use: &both "champion(iterations=1024, temperature=1)"}
  - {name: b, use: *both}
