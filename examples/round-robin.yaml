name: Round robin
description: >-
  Who earns most? The five personas and the six classic policies each meet every other, and themselves.
agents: [cooperative, tit-for-tat, selfish, forgiving, random, allc, alld, tft, grim, gtft, wsls]
replicates: 5
seed: 1
game: {rounds: 50}
