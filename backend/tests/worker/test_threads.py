import asyncio
import threading

from pd_arena.worker.threads import in_thread


async def test_no_call_waits_for_good_behind_others_that_block():
    everyone = threading.Barrier(40)
    assert sorted(await asyncio.gather(*(in_thread(everyone.wait, 60) for _ in range(40)))) == [*range(40)]


async def test_a_call_that_raises_leaves_those_that_share_its_thread_alone():
    calls = [in_thread([].pop), in_thread(int, "7")]
    raised, seven = await asyncio.gather(*calls, return_exceptions=True)
    assert (type(raised), seven) == (IndexError, 7)
