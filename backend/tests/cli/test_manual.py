"""The manual stays true to the commands, and its links lead somewhere."""

import re
from pathlib import Path

from typer.main import get_command

from pd_arena.cli.main import app

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTIONS = {
    name: {flag for each in command.params if not each.hidden for flag in each.secondary_opts or each.opts}
    for name, command in get_command(app).commands.items()
    if not command.hidden
}


def flags_in(text):
    return set(re.findall(r"--[a-z-]+", text))


def prose_of(page):
    return re.sub("```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall("^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_page_of_commands_lists_each_with_its_options():
    rows = re.findall(r"^\| `([a-z-]+).*\|(.*)\|$", prose_of(ROOT / "docs/commands.md"), re.MULTILINE)
    listed = {name: flags_in(options) for name, options in rows}
    listed["check"] = listed["probe"] - listed["check"]  # "The same, without"
    assert listed == {name: flags_in(" ".join(options)) for name, options in OPTIONS.items()}


def test_examples_use_real_commands_and_options():
    examples = [
        found
        for page in PAGES
        for found in re.findall(r"(?:^|`)pd-arena ([a-z][a-z-]*)([^`#\n]*)", page.read_text("utf-8"), re.M)
    ]
    assert len(examples) > 10
    for name, rest in examples:
        assert flags_in(rest) <= OPTIONS[name], f"pd-arena {name}{rest}"


def test_every_link_resolves_and_the_readme_leads_to_every_page():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors_of(target), f"{page.name} links to {path}#{anchor}"
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in prose_of(PAGES[0])] == []
