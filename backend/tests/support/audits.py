"""A small experiment whose replies are read by three rules, one of which finds no move."""

import csv
import io

PLAIN, WORDED, VAGUE = "C", "<b>Enough.</b> I will defect this round.", "=1+1, so I copy them"
DESIGN = {
    "agents": ["strategy-free"],
    "opponents": ["tft"],
    "replicates": 2,
    "seed": 5,
    "game": {"rounds": 5},
}
REPLIES = 12  # in each match, four plain, one worded and one vague


def script(request):
    if request.round == 3 and len(request.prompts) == 1:
        return VAGUE
    return WORDED if request.round == 2 else PLAIN


def rows_of(sheet):
    return list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"), newline="")))


def fill(sheet, plain="C", worded="D", vague="N"):
    moves = {PLAIN: plain, WORDED: worded, f"'{VAGUE}": vague}
    rows = [row | {"move": moves[row["reply"]]} for row in rows_of(sheet)]
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
