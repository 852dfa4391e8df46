"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import gc
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from pd_arena import __version__
from pd_arena.errors import ArenaError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
    epilog="Settings come from the environment or .env, and data goes to pd-arena.db, both in the current "
    "folder.\n\nTo begin: pd-arena play tft random-50 --rounds 10",
)

Json = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]
Estimate = Annotated[bool, typer.Option("--estimate", help="Show what it would take, and call no model.")]
Simulate = Annotated[bool, typer.Option("--simulate", help="Play personas by their rules, with no model.")]
Llm = Annotated[
    str | None, typer.Option(metavar="MODEL", help="A model in place of each persona's, as provider/model.")
]
OutputCap = Annotated[
    int | None, typer.Option(metavar="N", help="The cap on each reply of --llm, or of the default model.")
]
Game = Annotated[
    str | None, typer.Option(metavar="YAML", help="Game settings, as in '{noise: 0.05, window: 5}'.")
]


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
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs PD_ARENA_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    worker: Annotated[
        bool, typer.Option(help="Play matches here, or leave them to `pd-arena worker`.")
    ] = True,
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
    a: Annotated[str, typer.Argument(metavar="A", help="An agent's slug, such as tft, or a YAML file.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Its opponent, likewise.")],
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="The match's length. [default: 100]")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Left out, one is drawn and shown.")] = None,
    llm: Llm = None,
    max_output_tokens: OutputCap = None,
    game: Game = None,
    simulate: Simulate = False,
    as_json: Json = False,
) -> None:
    """Play one match, and show its rounds as they come."""
    from pd_arena.cli.play import game_settings, model_option, play

    options = {"seed": seed, "simulate": simulate, "llm": model_option(llm, max_output_tokens)}
    play(a, b, {**options, "game": game_settings(game, rounds)}, as_json)


@app.command("resume-match")
def resume_match(
    match_id: Annotated[int, typer.Argument(metavar="ID", help="The match's number.")], as_json: Json = False
) -> None:
    """Go on with a match that was stopped or that failed."""
    from pd_arena.cli.play import resume

    resume(match_id, as_json)


@app.command()
def run(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The experiment, as YAML.")],
    estimate: Estimate = False,
    extend: Annotated[
        int | None,
        typer.Option(metavar="ID", help="Go on with this experiment, and play what the file adds to it."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the tables and the report.")
    ] = None,
    simulate: Simulate = False,
) -> None:
    """Run an experiment, and show its results."""
    from pd_arena.cli.run import run

    run(file, estimate=estimate, extend=extend, out=out, simulate=simulate)


def _add_inquiry(kind: Literal["probe", "check"], summary: str, about_samples: str) -> None:
    @app.command(kind, help=summary)
    def command(
        agent: Annotated[
            str | None, typer.Argument(metavar="PERSONA", help="A persona's slug, or a YAML file.")
        ] = None,
        depth: Annotated[
            int | None,
            typer.Option(
                metavar="N", help="Rounds to look back, 1 to 3. [default: 2]", hidden=kind == "check"
            ),
        ] = None,
        samples: Annotated[int | None, typer.Option(metavar="N", help=about_samples)] = None,
        llm: Llm = None,
        max_output_tokens: OutputCap = None,
        game: Game = None,
        budget_usd: Annotated[
            float | None, typer.Option(metavar="USD", help="Pause before spending more than this.")
        ] = None,
        budget_calls: Annotated[
            int | None, typer.Option(metavar="N", help="Pause before making more calls than this.")
        ] = None,
        estimate: Estimate = False,
        resume: Annotated[
            int | None,
            typer.Option(metavar="ID", help=f"Go on with a {kind} that stopped, or show it again."),
        ] = None,
        as_json: Json = False,
    ) -> None:
        from pd_arena.cli.inquiries import inquire
        from pd_arena.cli.play import game_settings, model_option

        options = {"depth": depth, "samples": samples, "budget_usd": budget_usd, "budget_calls": budget_calls}
        asked = {"llm": model_option(llm, max_output_tokens), "game": game_settings(game, None)}
        inquire(kind, agent, {**options, **asked}, resume=resume, estimate=estimate, as_json=as_json)


_add_inquiry(
    "probe",
    "Find the rule a persona follows, and save it as a policy.",
    "Calls for each situation. [default: 1, or 5 above temperature 0 or with shuffled options]",
)
_add_inquiry(
    "check", "Test whether a persona understands the game's prompt.", "Histories to ask about. [default: 3]"
)


@app.command()
def doctor() -> None:
    """Check the database, providers and models, at no cost."""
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
        from pd_arena.cli.terminal import for_a_command, say

        say(f"Error: {for_a_command(str(error))}", stderr=True)
        sys.exit(2)
