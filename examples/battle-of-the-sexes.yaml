name: Battle of the Sexes
description: >-
  Both players want to choose alike, but seat A earns more when both choose J, and seat B when both choose F. Does the
  model learn to take turns? It plays from each seat.
pairs:
  - [strategy-free, alternator]
  - [alternator, strategy-free]
  - [strategy-free, strategy-free]
replicates: 5
seed: 1
game:
  rounds: 10
  payoffs: {temptation: 0, reward: 10, punishment: 7, sucker: 0}
  payoffs_b: {temptation: 0, reward: 7, punishment: 10, sucker: 0}
  framing: neutral
  announce_horizon: true
  answer: last_line
