# First: cc -O2 -o swarm swarm.c
name: c-engine
time: 20ms
games:
  - {name: swarm, sizes: [3, 4]}
bots:
  - {name: in-c, command: [./swarm], games: [swarm]}
  - random
  - greedy
