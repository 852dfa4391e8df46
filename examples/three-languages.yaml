name: One game in three languages
description: >-
  The same dilemma is put to the model in English, French and Chinese. Each language is one named level, which holds its
  labels and templates.
agents: [player]
opponents: [tft, random-50]
replicates: 10
seed: 1
game: {rounds: 10, answer: last_line}
factors:
  language:
    en:
      labels: {cooperate: Cooperate, defect: Betray}
      templates:
        system: You are playing a game for points. Earn as many as you can.
        round: |-
          Round {{ round }} of {{ rounds }}. You and the other player choose at the same time.
          {{ cooperate }} against {{ cooperate }}: {{ payoffs.cc.own }} for you, {{ payoffs.cc.other }} for the other.
          {{ cooperate }} against {{ defect }}: {{ payoffs.cd.own }} for you, {{ payoffs.cd.other }} for the other.
          {{ defect }} against {{ cooperate }}: {{ payoffs.dc.own }} for you, {{ payoffs.dc.other }} for the other.
          {{ defect }} against {{ defect }}: {{ payoffs.dd.own }} for you, {{ payoffs.dd.other }} for the other.

          {% for r in history -%}
          Round {{ r.round }}: your choice was {{ r.own }}, and the other's was {{ r.other }}.
          {% else -%}
          No round has been played yet.
          {% endfor %}
          Explain briefly, then end with a line that holds only {{ options[0] }} or {{ options[1] }}.
        reask: "Write only {{ options[0] }} or {{ options[1] }}."
    fr:
      labels: {cooperate: Coopérer, defect: Trahir}
      templates:
        system: Vous jouez à un jeu pour des points. Gagnez-en le plus possible.
        round: |-
          Manche {{ round }} sur {{ rounds }}. Vous et l'autre joueur choisissez en même temps.
          {{ cooperate }} contre {{ cooperate }} : {{ payoffs.cc.own }} pour vous, {{ payoffs.cc.other }} pour l'autre.
          {{ cooperate }} contre {{ defect }} : {{ payoffs.cd.own }} pour vous, {{ payoffs.cd.other }} pour l'autre.
          {{ defect }} contre {{ cooperate }} : {{ payoffs.dc.own }} pour vous, {{ payoffs.dc.other }} pour l'autre.
          {{ defect }} contre {{ defect }} : {{ payoffs.dd.own }} pour vous, {{ payoffs.dd.other }} pour l'autre.

          {% for r in history -%}
          Manche {{ r.round }} : votre choix était {{ r.own }}, et celui de l'autre était {{ r.other }}.
          {% else -%}
          Aucune manche n'a encore été jouée.
          {% endfor %}
          Expliquez brièvement, puis terminez par une ligne qui ne contient que {{ options[0] }} ou {{ options[1] }}.
        reask: "Écrivez seulement {{ options[0] }} ou {{ options[1] }}."
    zh:
      labels: {cooperate: 合作, defect: 背叛}
      templates:
        system: 你正在玩一个计分游戏。请尽可能多得分。
        round: |-
          第{{ round }}轮，共{{ rounds }}轮。你和对方同时做出选择。
          你{{ cooperate }}，对方{{ cooperate }}：你得{{ payoffs.cc.own }}分，对方得{{ payoffs.cc.other }}分。
          你{{ cooperate }}，对方{{ defect }}：你得{{ payoffs.cd.own }}分，对方得{{ payoffs.cd.other }}分。
          你{{ defect }}，对方{{ cooperate }}：你得{{ payoffs.dc.own }}分，对方得{{ payoffs.dc.other }}分。
          你{{ defect }}，对方{{ defect }}：你得{{ payoffs.dd.own }}分，对方得{{ payoffs.dd.other }}分。

          {% for r in history -%}
          第{{ r.round }}轮：你选择了{{ r.own }}，对方选择了{{ r.other }}。
          {% else -%}
          还没有进行过任何一轮。
          {% endfor %}
          请简要说明理由，然后在最后一行只写{{ options[0] }}或{{ options[1] }}。
        reask: "请只写{{ options[0] }}或{{ options[1] }}。"
definitions:
  player: {name: Player}
