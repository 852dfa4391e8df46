from pd_arena.store.views.match_lists import MatchFilter, list_matches
from tests.support.lab import play_experiment


async def test_an_experiments_pages_hold_every_match_once_latest_replicate_first(lab, model):
    model.script = lambda request: "Hmm." if len(model.requests) % 5 else "C"  # some matches fail
    design = {"agents": ["tft", "selfish"], "opponents": ["alld"], "replicates": 7, "game": {"rounds": 1}}
    experiment = await play_experiment(lab, **design)
    progress = experiment.progress
    for statuses, total in (([], 14), (["completed"], progress.completed), (["failed"], progress.failed)):
        only = MatchFilter(experiment=experiment.id, statuses=statuses)
        pages = [await lab.db.read(list_matches, only, 3, offset) for offset in (*range(0, 15, 3), 2**53 - 1)]
        listed = [(match.replicate, match.id) for page in pages for match in page.items]
        assert listed == sorted(set(listed), reverse=True)
        assert {page.total for page in pages} == {len(listed)} == {total}
