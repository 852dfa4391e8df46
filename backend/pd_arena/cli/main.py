"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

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
ChangedCode = Annotated[
    bool, typer.Option("--changed-code", help="Go on although a function has been edited since it played.")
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
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Any but a loopback one needs PD_ARENA_TOKEN. [default: 127.0.0.1]"
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    worker: Annotated[
        bool, typer.Option(help="Play matches here, or leave them to `pd-arena worker`.")
    ] = True,
    share: Annotated[
        bool, typer.Option("--share", help="Serve a class on the local network, and print your link.")
    ] = False,
) -> None:
    """Serve the web app and the API, and play matches."""
    from pd_arena.cli.serve import serve

    serve(("0.0.0.0" if share else "127.0.0.1") if host is None else host, port, worker, share)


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
    a: Annotated[
        str, typer.Argument(metavar="A", help="A slug such as tft, a YAML file, or FILE.py:FUNCTION.")
    ],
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
    match_id: Annotated[int, typer.Argument(metavar="ID", help="The match's number.")],
    as_json: Json = False,
    functions: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.py:FUNCTION]...", help="The functions that play in it."),
    ] = None,
    changed_code: ChangedCode = False,
) -> None:
    """Go on with a match that was stopped or that failed."""
    from pd_arena.cli.play import resume

    resume(match_id, as_json, functions or (), changed_code)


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
    changed_code: ChangedCode = False,
) -> None:
    """Run an experiment, and show its results."""
    from pd_arena.cli.run import run

    run(file, estimate=estimate, extend=extend, out=out, simulate=simulate, changed_code=changed_code)


def _option(metavar: str, about: str) -> Any:
    return typer.Option(None, metavar=metavar, help=about)


@app.command("import")
def import_games(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="CSV, JSON Lines, Parquet or .xlsx, or a folder from --out."),
    ],
    name: str | None = _option("NAME", "The experiment's name. [default: the file's]"),
    shape: str | None = _option("SHAPE", "What a row holds: rounds, player_rounds, matches, player_matches."),
    match: str | None = _option("COLUMNS", "What tells one match from another."),
    round: str | None = _option("COLUMN", "The rounds' numbers."),
    group: str | None = _option("COLUMNS", "What pairs the players in a round, if partners change."),
    agent_a: str | None = _option("COLUMNS", "The player in seat A, or the row's own player."),
    agent_b: str | None = _option("COLUMNS", "The player in seat B."),
    name_a: str | None = _option("NAME", "One name for seat A, in place of a column."),
    name_b: str | None = _option("NAME", "One name for seat B, in place of a column."),
    move_a: str | None = _option("COLUMN", "Seat A's moves."),
    move_b: str | None = _option("COLUMN", "Seat B's moves."),
    cooperate: str | None = _option("SYMBOL", "What stands for cooperating, if not C."),
    defect: str | None = _option("SYMBOL", "What stands for defecting, if not D."),
    payoff_a: str | None = _option("COLUMN", "Seat A's points."),
    payoff_b: str | None = _option("COLUMN", "Seat B's points."),
    payoffs: str | None = _option("T,R,P,S", "The matrix, in place of the file's points."),
    payoffs_b: str | None = _option("T,R,P,S", "Seat B's matrix, from its own side, if it differs."),
    reasoning_a: str | None = _option("COLUMN", "Seat A's reasoning."),
    reasoning_b: str | None = _option("COLUMN", "Seat B's reasoning."),
    subject: str | None = _option("COLUMNS", "Who sat in seat A."),
    subject_b: str | None = _option("COLUMNS", "Who sat in seat B."),
    factors: str | None = _option("COLUMNS", "What to split the results by."),
    as_json: Json = False,
) -> None:
    """Import and analyse games that were played elsewhere."""
    from pd_arena.cli.import_games import import_games

    options = {key: value for key, value in context.params.items() if key not in ("file", "as_json")}
    import_games(file, options, as_json)


def _add_probe_command(kind: Literal["probe", "check"], summary: str, about_samples: str) -> None:
    @app.command(kind, help=summary)
    def command(
        agent: Annotated[
            str | None,
            typer.Argument(
                metavar="PERSONA", help="A slug or a YAML file. A probe also takes FILE.py:FUNCTION."
            ),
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
        from pd_arena.cli.play import game_settings, model_option
        from pd_arena.cli.probes import probe_or_check

        options = {"depth": depth, "samples": samples, "budget_usd": budget_usd, "budget_calls": budget_calls}
        asked = {"llm": model_option(llm, max_output_tokens), "game": game_settings(game, None)}
        probe_or_check(kind, agent, {**options, **asked}, resume=resume, estimate=estimate, as_json=as_json)


_add_probe_command(
    "probe",
    "Find the rule a persona follows, and save it as a policy.",
    "Calls for each situation. [default: 1, or 5 above temperature 0 or with shuffled options]",
)
_add_probe_command(
    "check", "Test whether a persona understands the game's prompt.", "Histories to ask about. [default: 3]"
)


@app.command()
def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder from --out, or its zip file.")],
    as_json: Json = False,
) -> None:
    """Check a saved run offline, from its replies to its figures."""
    from pd_arena.cli.verify import verify

    verify(folder, as_json)


@app.command()
def audit(
    experiment_id: Annotated[int, typer.Argument(metavar="ID", help="The experiment's number.")],
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="How many replies to draw. [default: 200]")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Fixes which replies are drawn.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The sheet to write. Fill in its column `move`.")
    ] = None,
    score: Annotated[Path | None, typer.Option(metavar="FILE", help="A filled sheet to score.")] = None,
    as_json: Json = False,
) -> None:
    """Measure how often replies were misread, on a blind sample."""
    from pd_arena.cli.audit import audit

    audit(experiment_id, sample=sample, seed=seed, out=out, score=score, as_json=as_json)


@app.command()
def battery(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Each as provider/model.")],
    estimate: Estimate = False,
    budget_usd: Annotated[
        float | None, typer.Option(metavar="USD", help="Pause before the models together cost more.")
    ] = None,
    budget_calls: Annotated[
        int | None, typer.Option(metavar="N", help="Likewise, in calls. [default: 8,000 a model]")
    ] = None,
    max_output_tokens: Annotated[int | None, typer.Option(metavar="N", help="The cap on each reply.")] = None,
    reasoning_effort: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="How hard a model thinks, such as none or low.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Play a new battery although one is completed.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the saved runs and the page of models.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Characterise models with the standard battery. One that stopped goes on."""
    from pd_arena.cli.battery import battery

    limits = {"budget_usd": budget_usd, "budget_calls": budget_calls}
    settings = {"max_output_tokens": max_output_tokens, "reasoning_effort": reasoning_effort}
    choices = [{"model": name, **settings} for name in models]
    battery(choices, limits, estimate=estimate, again=again, out=out, as_json=as_json)


@app.command()
def doctor() -> None:
    """Check the database, providers and models, at no cost."""
    from pd_arena.cli.doctor import doctor

    doctor()


def main() -> None:
    # By default Python walks all of the SDKs' and SQLAlchemy's objects so often that viewers notice the pauses.
    gc.set_threshold(10_000, 5, 100)
    sys.setswitchinterval(0.0005)  # the database's threads need the GIL back after every row
    # pyarrow's own allocator keeps what each thread has freed, and an export passes through many threads.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a console that is not UTF-8 must not end a paid run
    try:
        app(prog_name="pd-arena")
    except ArenaError as error:
        from pd_arena.cli.terminal import for_a_command, say
        from pd_arena.schema import Reason

        say(f"Error: {for_a_command(Reason.of(error))}", stderr=True)
        sys.exit(2)
