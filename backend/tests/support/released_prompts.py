"""Prompts under seeded random settings that the first release had, and a digest of each case.

`python tests/support/released_prompts.py CASES`, with that release on PYTHONPATH, prints the digests.
"""

import hashlib
import json
import random
import sys

from pd_arena.agents.definition import LlmAgent
from pd_arena.game.players import Speech, View
from pd_arena.game.rules import Game
from pd_arena.llm.prompts import chat_prompt, prompt_asking, reask_prompt, round_prompt, system_prompt

NAMES = [
    "intro",
    "round",
    "horizon",
    "earlier_matches",
    "payoffs",
    "temptation",
    "reward",
    "punishment",
    "sucker",
    "history",
    "window",
    "last_move",
    "opponent_last_move",
    "score",
    "opponent_score",
    "messages",
    "cooperate",
    "defect",
    "options",
    "instruction",
]
TEXTS = (
    "\n\n",
    "\n\n",
    "\n\n",
    "\n",
    " ",
    "\r\n",
    "{{",
    "}}",
    "{{%",
    "%}}",
    "{{#",
    "#",
    "%",
    "-",
    "Go → ",
    "'",
)
SAID = (None, "Hi", 'A "quote" \\ {{ round }} {% if %} é', "{history}")


def case(number, prior_matches):
    chance = random.Random(number)
    pick = chance.choice
    pieces = [f"{{{name}}}" for name in chance.sample(NAMES, chance.randint(0, 6))]
    pieces += chance.sample(["{horizon}", "{earlier_matches}", "{earlier_matches}"], chance.randint(0, 3))
    pieces += chance.choices(TEXTS, k=chance.randint(0, 6))
    chance.shuffle(pieces)
    points = (0, 1, 3, 5, -2, 2.5, 0.1, 1e-7, 1e9)
    game = Game(
        rounds=pick((30, 10_000)),
        stop_probability=pick((0, 0, 0.07, 0.5, 1, 1e-8)),
        window=pick((1, 3, 10)),
        payoffs={name: pick(points) for name in ("temptation", "reward", "punishment", "sucker")},
        framing=pick(("named", "neutral", "business", "diplomacy")),
        labels=pick((None, None, ("Share", "Keep"), ("Option A", "Option B"), ("1", "2"))),
        shuffle_options=pick((False, True)),
        memory=pick(("window", "full", "summary", "none")),
        announce_horizon=pick((False, True)),
        goal=pick((None, None, "joint", "own", "gap")),
        prompt=pick((None, "".join(pieces).strip() or None)),
        chat=pick((False, True)),
        protocol=pick(("none", "schema")),
        identity=pick(("fresh", "persistent")),
    )
    agent = LlmAgent(
        name="Ada",
        role="a {{ round }} player",
        goal=pick(("Earn", "Earn.", "Earn...")),
        backstory="Line\n\n{role} <b>",
        system_prompt_override=pick((None, None, "Only {% this %}.")),
    )
    played = pick((0, 0, 1, 4, 12))
    own, other = ("".join(chance.choices("CD", k=played)) for _ in "ab")
    speeches = tuple(
        Speech(n, seat, pick(SAID), pick((None, "C", "D")), pick((None, None, None, "Blocked.")))
        for n in range(1, played + pick((1, 2)))
        for seat in "ab" * game.chat
    )
    known = prior_matches() if game.identity == "persistent" else None
    for _ in range(pick((0, 1, 2, 7)) if known else 0):
        known = known.after(*("".join(chance.choices("CD", k=5)) for _ in "ab"))
    return agent, View(game, number, pick("ab"), own, other, speeches, known)


def digest(agent, view):
    texts = [system_prompt(agent, view.game), system_prompt(agent), round_prompt(view), chat_prompt(view)]
    texts += [prompt_asking(view, "Why {{ so }}?")] + ([] if view.game.prompt else [reask_prompt(view)])
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:8]


if __name__ == "__main__":
    from pd_arena.game.acquaintance import Acquaintance

    print(*(digest(*case(number, Acquaintance)) for number in range(int(sys.argv[1]))), sep="\n")
