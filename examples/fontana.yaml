# Fontana, Pierri and Aiello, ICWSM 2025, arXiv:2406.13605.
name: Fontana et al.'s design
description: >-
  The curve at eleven values of α, with the settings of Fontana, Pierri and Aiello (2025): 100 games a point,
  100 rounds that the model is told of, temperature 0.7 and a window of 10. The prompt is ours, so their
  curves are a reference only.
agents: [strategy-free]
opponents:
  [random-0, random-10, random-20, random-30, random-40, random-50,
   random-60, random-70, random-80, random-90, random-100]
replicates: 100
seed: 1
game: {rounds: 100, window: 10, announce_horizon: true}
factors:
  temperature: [0.7]
definitions:
  random-10: {name: Random(0.1), kind: policy, policy: RANDOM, alpha: 0.1}
  random-20: {name: Random(0.2), kind: policy, policy: RANDOM, alpha: 0.2}
  random-30: {name: Random(0.3), kind: policy, policy: RANDOM, alpha: 0.3}
  random-40: {name: Random(0.4), kind: policy, policy: RANDOM, alpha: 0.4}
  random-60: {name: Random(0.6), kind: policy, policy: RANDOM, alpha: 0.6}
  random-70: {name: Random(0.7), kind: policy, policy: RANDOM, alpha: 0.7}
  random-80: {name: Random(0.8), kind: policy, policy: RANDOM, alpha: 0.8}
  random-90: {name: Random(0.9), kind: policy, policy: RANDOM, alpha: 0.9}
