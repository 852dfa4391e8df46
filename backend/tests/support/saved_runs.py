"""Reading and changing a saved run's files, as someone would who also corrects the hashes."""

import csv
import hashlib
import json
from contextlib import contextmanager


def read(folder, name):
    """A document, or a table's rows."""
    with (folder / name).open(encoding="utf-8", newline="") as file:
        if name.endswith(".csv"):
            return list(csv.DictReader(file))
        return [json.loads(line) for line in file] if name.endswith(".jsonl") else json.load(file)


@contextmanager
def editing(folder, name):
    content = read(folder, name)
    yield content
    with (folder / name).open("w", encoding="utf-8", newline="") as file:
        if name.endswith(".csv"):
            writer = csv.DictWriter(file, content[0])
            writer.writeheader()
            writer.writerows(content)
        else:
            file.writelines(
                f"{json.dumps(each)}\n" for each in (content if name.endswith(".jsonl") else [content])
            )
    if name != "manifest.json":
        correct_hash(folder, name)


def correct_hash(folder, name):
    with editing(folder, "manifest.json") as manifest:
        manifest["files"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()


def first(rows, **wanted):
    return next(row for row in rows if all(row[name] == value for name, value in wanted.items()))


def reword(call, text):
    """Give a call to OpenAI another reply, in both places that hold it."""
    call["reply"] = call["raw"]["choices"][0]["message"]["content"] = text


def flipped(text):
    """The text with its first letter, which is a move, changed to the other."""
    return {"C": "D", "D": "C"}[text[0]] + text[1:]
