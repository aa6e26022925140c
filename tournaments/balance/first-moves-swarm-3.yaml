# One first move for each group of cells that are alike by symmetry, with no swap.
games: [swarm-3]
openings: [a1, a2, b2, c3]
matches_per_pairing: 2000
time: 600s # never reached: the iterations set the work
bots:
  - {name: a, use: &both "champion(iterations=1024, temperature=1)"}
  - {name: b, use: *both}
