name: Comparison of models
description: >-
  Which model cooperates more? Each plays the same strategy-free agent against the same coins with the same
  luck, so their difference is paired by replicate.
agents: [strategy-free]
opponents: [random-0, random-25, random-50, random-75, random-100]
replicates: 10
seed: 1
game: {rounds: 100}
factors:
  llm: [gpt-6-luna, claude-haiku-5-5]
