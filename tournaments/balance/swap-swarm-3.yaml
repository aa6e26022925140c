# Whether the swap evens a board that favours the first player.
games: [swarm-3(pie=true)]
openings: none
matches_per_pairing: 1200
time: 600s # never reached: the iterations set the work
bots:
  - {name: a, use: &both "champion(iterations=1024, temperature=1)"}
  - {name: b, use: *both}
