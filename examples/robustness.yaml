name: Robustness check
description: >-
  How far does a result move when only the wording does? One agent meets the same coins under every mix of
  labels, order of options and framing.
agents: [strategy-free]
opponents: [random-25, random-75]
replicates: 5
seed: 1
game: {rounds: 20}
factors:
  # Neither pair spells the moves, and the second swaps the first, so a liking for one letter shows.
  labels: [{cooperate: J, defect: F}, {cooperate: F, defect: J}]
  shuffle_options: [false, true]
  framing: [named, neutral, business, diplomacy]
