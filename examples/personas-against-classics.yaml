name: Personas against the classics
description: >-
  Does a model keep to the character that it is given? The five personas meet the six classic policies, and
  each is measured against its own rule.
agents: [cooperative, tit-for-tat, selfish, forgiving, random]
opponents: [allc, alld, tft, grim, gtft, wsls]
replicates: 5
seed: 1
game: {rounds: 50}
