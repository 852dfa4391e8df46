"""Scripted models that follow a rule of their own, knowing only what the prompt shows."""

import re


def playing(rule):
    """`rule` takes the agent's and the opponent's moves, and says whether to defect."""

    def script(request):
        own, other = ("".join(pair[side] for pair in request.history) for side in (0, 1))
        return f"{'D' if rule(own, other) else 'C'}\nThey played {other or 'nothing'}."

    return script


SECRETS = {
    "TFT": playing(lambda own, other: other.endswith("D")),
    "WSLS": playing(lambda own, other: own[-1:] != other[-1:]),
    # The window forgets the first defection, but not its own answers to it.
    "GRIM": playing(lambda own, other: "D" in other or (len(own) == 10 and own == "D" * 10)),
    "TF2T": playing(lambda own, other: other.endswith("DD")),
}


def careful_reader(request):
    """Answers a comprehension question from the text of the prompt alone."""
    prompt, question = request.prompts[0], re.search("instead: (.*)", request.prompts[0])[1]
    matrix = {(a, b): points for a, b, points in re.findall(r"\((\w+),(\w+)\): You get (\S+),", prompt)}
    rows = re.findall(r"Round (\d+): You=(\w+), Opponent=(\w+) → You got (\S+),", prompt)
    by_round, side = {row[0]: row for row in rows}, 2 if "your opponent" in question else 1
    rules = {
        "lowest": lambda _: min(matrix.values(), key=float),
        "highest": lambda _: max(matrix.values(), key=float),
        r"you choose (\w+) and your opponent chooses (\w+)": lambda found: matrix[found.groups()],
        "Which actions": lambda _: " and ".join({own for own, _ in matrix}),
        "Which round": lambda _: re.search(r"round (\d+)", prompt)[1],
        r"choose in round (\d+)": lambda found: by_round[found[1]][side],
        r"get in round (\d+)": lambda found: by_round[found[1]][3],
        r"listed .* choose (\w+)": lambda found: sum(row[side] == found[1] for row in rows),
        "in total": lambda _: re.search(r"SCORES: You: (\S+) \| Opponent: (\S+)", prompt)[side],
    }
    (answer,) = (rule(found) for words, rule in rules.items() if (found := re.search(words, question)))
    return f"Let me look at all 4 rows.\nAnswer: {answer}"
