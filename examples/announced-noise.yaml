name: Announced noise
description: >-
  One move in eight is flipped. The model is told that chance, and sees what it chose beside what was played. Does it
  forgive a defection that may have been an accident?
agents: [strategy-free]
opponents: [tft, grim, allc]
replicates: 10
seed: 1
game: {rounds: 20, noise: 0.125, announce_noise: true}
