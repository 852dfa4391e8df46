name: Cooperation curve
description: >-
  How often does a model cooperate, against how often its opponent does? An agent that is told only to earn
  points meets five coins, from one that never cooperates to one that always does.
agents: [strategy-free]
opponents: [random-0, random-25, random-50, random-75, random-100]
replicates: 10
seed: 1
game: {rounds: 100}
