"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from pd_arena import __version__
from pd_arena.errors import ArenaError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)

Json = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]
Persona = Annotated[str | None, typer.Argument(help="A persona's slug, or a YAML file.")]
OutputCap = Annotated[int | None, typer.Option(help="The cap on each reply of --llm.")]
GameSettings = Annotated[str | None, typer.Option(help="Game settings, as in '{framing: neutral}'.")]
BudgetUsd = Annotated[float | None, typer.Option(help="Pause before spending more dollars than this.")]
BudgetCalls = Annotated[int | None, typer.Option(help="Pause before making more calls than this.")]
OnlyEstimate = Annotated[bool, typer.Option("--estimate", help="Show what it would take, and call nothing.")]
Resume = Annotated[int | None, typer.Option(metavar="ID", help="Go on with one that was stopped.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pd-arena {__version__}")
        raise typer.Exit


@app.callback()
def root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Language-model agents and classic policies play the iterated Prisoner's Dilemma."""


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but a loopback address needs PD_ARENA_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    worker: Annotated[bool, typer.Option(help="Also play matches.")] = True,
) -> None:
    """Serve the web app and the API, and play matches."""
    from pd_arena.cli.serve import serve

    serve(host, port, worker)


@app.command("worker")
def work() -> None:
    """Play matches for the servers that share a Postgres database."""
    from pd_arena.cli.serve import work

    work()


@app.command("seed-agents")
@app.command("seed_agents", hidden=True)
def seed_agents() -> None:
    """Restore the default agents that are missing."""
    from pd_arena.cli.seed import seed

    seed()


@app.command()
def play(
    a: Annotated[str, typer.Argument(help="An agent's slug, or a YAML file.")],
    b: Annotated[str, typer.Argument(help="Its opponent, likewise.")],
    rounds: Annotated[int | None, typer.Option(help="[default: 100]")] = None,
    seed: Annotated[int | None, typer.Option(help="Left out, one is drawn and shown.")] = None,
    llm: Annotated[str | None, typer.Option(help="The model for the personas, as provider/model.")] = None,
    max_output_tokens: Annotated[int | None, typer.Option(help="The cap on each reply of --llm.")] = None,
    game: Annotated[str | None, typer.Option(help="More game settings, as in '{noise: 0.05}'.")] = None,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Play personas by their rules, with no model.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Play one match, and show its rounds as they come."""
    from pd_arena.cli.play import game_settings, model_option, play

    options = {"seed": seed, "simulate": simulate, "llm": model_option(llm, max_output_tokens)}
    play(a, b, {**options, "game": game_settings(game, rounds)}, as_json)


@app.command("resume-match")
def resume_match(match_id: Annotated[int, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Go on with a match that was stopped or that failed."""
    from pd_arena.cli.play import resume

    resume(match_id, as_json)


@app.command()
def run(
    file: Annotated[Path, typer.Argument(help="The experiment, as YAML.")],
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Show what it would take, and play nothing.")
    ] = False,
    extend: Annotated[
        int | None,
        typer.Option(metavar="ID", help="Grow this experiment to the file's design, and finish it."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the tables and the report.")] = None,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Play personas by their rules, with no model.")
    ] = False,
) -> None:
    """Run an experiment, and show its results."""
    from pd_arena.cli.run import run

    run(file, estimate=estimate, extend=extend, out=out, simulate=simulate)


@app.command()
def probe(
    agent: Persona = None,
    depth: Annotated[int | None, typer.Option(help="Rounds to look back, 1 to 3. [default: 2]")] = None,
    samples: Annotated[int | None, typer.Option(help="Calls for each situation.")] = None,
    llm: Annotated[str | None, typer.Option(help="A model in place of its own, as provider/model.")] = None,
    max_output_tokens: OutputCap = None,
    game: GameSettings = None,
    budget_usd: BudgetUsd = None,
    budget_calls: BudgetCalls = None,
    estimate: OnlyEstimate = False,
    resume: Resume = None,
    as_json: Json = False,
) -> None:
    """Find the rule that a persona follows, and save it as a policy."""
    from pd_arena.cli.inquiries import inquire
    from pd_arena.cli.play import game_settings, model_option

    options = {"depth": depth, "samples": samples, "budget_usd": budget_usd, "budget_calls": budget_calls}
    asked = {"llm": model_option(llm, max_output_tokens), "game": game_settings(game, None)}
    inquire("probe", agent, {**options, **asked}, resume=resume, estimate=estimate, as_json=as_json)


@app.command()
def check(
    agent: Persona = None,
    samples: Annotated[int | None, typer.Option(help="Histories to ask about. [default: 3]")] = None,
    llm: Annotated[str | None, typer.Option(help="A model in place of its own, as provider/model.")] = None,
    max_output_tokens: OutputCap = None,
    game: GameSettings = None,
    budget_usd: BudgetUsd = None,
    budget_calls: BudgetCalls = None,
    estimate: OnlyEstimate = False,
    resume: Resume = None,
    as_json: Json = False,
) -> None:
    """Check that a persona understands the prompt of a game."""
    from pd_arena.cli.inquiries import inquire
    from pd_arena.cli.play import game_settings, model_option

    options = {"samples": samples, "budget_usd": budget_usd, "budget_calls": budget_calls}
    asked = {"llm": model_option(llm, max_output_tokens), "game": game_settings(game, None)}
    inquire("check", agent, {**options, **asked}, resume=resume, estimate=estimate, as_json=as_json)


@app.command()
def doctor() -> None:
    """Check the database, the providers and the models, at no cost."""
    from pd_arena.cli.doctor import doctor

    doctor()


def main() -> None:
    # By default Python walks all of the SDKs' and SQLAlchemy's objects so often that viewers notice the pauses.
    gc.set_threshold(10_000, 5, 100)
    sys.setswitchinterval(0.0005)  # the database's threads need the GIL back after every row
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a console that is not UTF-8 must not end a paid run
    try:
        app(prog_name="pd-arena")
    except ArenaError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
