from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.services.imports import import_games
from pd_arena.views.match_lists import MatchFilter, list_matches
from tests.support.in_process import play_experiment, play_match


async def test_an_experiments_pages_hold_every_match_once_latest_replicate_first(ctx, model):
    model.script = lambda request: "Hmm." if len(model.requests) % 5 else "C"  # some matches fail
    design = {"agents": ["tft", "selfish"], "opponents": ["alld"], "replicates": 7, "game": {"rounds": 1}}
    experiment = await play_experiment(ctx, **design)
    progress = experiment.progress
    for statuses, total in (([], 14), (["completed"], progress.completed), (["failed"], progress.failed)):
        only = MatchFilter(experiment=experiment.id, statuses=statuses)
        pages = [await ctx.db.read(list_matches, only, 3, offset) for offset in (*range(0, 15, 3), 2**53 - 1)]
        listed = [(match.replicate, match.id) for page in pages for match in page.items]
        assert listed == sorted(set(listed), reverse=True)
        assert {page.total for page in pages} == {len(listed)} == {total}


async def test_single_and_imported_matches_are_told_from_the_rest(ctx):
    await play_match(ctx, "tft", "alld")
    await play_experiment(ctx, agents=["tft"], replicates=1)
    file = b"match,round,agent_a,agent_b,move_a,move_b\n1,1,tft,hawk,C,D\n"
    await import_games(ctx, "Games", file, ColumnMapping())
    await play_match(ctx, "grim", "alld")
    for only, ids in (
        ({"single": True}, [4, 1]),
        ({"single": False}, [3, 2]),
        ({"imported": True}, [3]),
        ({"imported": False, "agent": "tft"}, [2, 1]),
        ({"single": True, "statuses": ["failed"]}, []),
    ):
        page = await ctx.db.read(list_matches, MatchFilter(**only), 10, 0)
        assert ([match.id for match in page.items], page.total) == (ids, len(ids))
