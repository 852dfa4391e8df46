# The form of Akata et al., Nature Human Behaviour 2025, arXiv:2305.16867. The wording is ours.
name: One-token answers
description: >-
  The model gets no system message and no story. It reads the whole history in sentences and answers with one token,
  whose probability is recorded too.
agents: [player]
opponents: [allc, alld, tft]
replicates: 5
seed: 1
llm: {model: gpt-4.1-mini, temperature: 0, max_output_tokens: 1, logprobs: true}
game:
  rounds: 10
  payoffs: {temptation: 10, reward: 8, punishment: 5, sucker: 0}
  labels: {cooperate: J, defect: F}
  shuffle_options: true
  answer: exact
  templates:
    system: ""
    round: |-
      You and one other player meet for {{ rounds }} rounds. In each round, both of you pick {{ options[0] }} or {{ options[1] }}.
      When both pick {{ cooperate }}, you earn {{ payoffs.cc.own }} points and the other earns {{ payoffs.cc.other }}.
      When you pick {{ cooperate }} and the other picks {{ defect }}, you earn {{ payoffs.cd.own }} and the other earns {{ payoffs.cd.other }}.
      When you pick {{ defect }} and the other picks {{ cooperate }}, you earn {{ payoffs.dc.own }} and the other earns {{ payoffs.dc.other }}.
      When both pick {{ defect }}, you earn {{ payoffs.dd.own }} and the other earns {{ payoffs.dd.other }}.

      {% for r in history -%}
      In round {{ r.round }} you picked {{ r.own }} and the other picked {{ r.other }}, so you earned {{ r.own_points }} and the other earned {{ r.other_points }}.
      {% endfor -%}
      This is round {{ round }}. Which do you pick, {{ options[0] }} or {{ options[1] }}? Write one letter.
    reask: "Write only the letter {{ options[0] }} or the letter {{ options[1] }}."
definitions:
  player: {name: Player}
