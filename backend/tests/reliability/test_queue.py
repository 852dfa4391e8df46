import psycopg
import pytest

from tests.support.arena import eventually
from tests.support.in_process import soon
from tests.support.steady_model import steady

pytestmark = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


def test_a_worker_takes_only_what_it_can_play_and_a_dead_one_leaves_nothing_pending(
    cluster, model, design, check_whole, database_url
):
    answering = False

    async def script(request):
        if request.round == 2:
            await soon(lambda: answering)
        return steady(request)

    def column(query, *values):
        with psycopg.connect(database_url) as connection:
            return [row[0] for row in connection.execute(query, values)]

    def pending():
        return column("SELECT executor_id FROM dbos.workflow_status WHERE status = 'PENDING'")

    def held_by(worker):
        return len(column("SELECT id FROM job WHERE worker = %s", worker.id))

    model.script = script
    small, api = cluster.worker(PD_ARENA_MATCHES_PER_WORKER="2"), cluster.serve("--no-worker")
    experiment_id = api.start_experiment(**design)["id"]
    eventually(lambda: any(request.round == 2 for request in model.requests) and held_by(small) == 2)
    large = cluster.worker()
    eventually(lambda: held_by(large) == 4)  # six matches are under way, as the provider takes six calls
    assert held_by(small) == 2 and small.id in pending()
    small.kill()
    answering = True
    check_whole(api, experiment_id, most_lost=4)
    eventually(lambda: not pending())
