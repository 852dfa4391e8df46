name: Chat and its protocol
description: >-
  Does talk help, and do the rules for it matter? Models play in silence and with a message before each round,
  under each protocol. The silent cells are the baseline of each protocol.
pairs: [[strategy-free, strategy-free], [strategy-free, selfish]]
replicates: 5
seed: 1
game: {rounds: 20}
factors:
  chat: [false, true]
  protocol: [none, schema, filtered]
