"""A relay on loopback that delays all bytes to and from one port, as the network to a managed database does."""

import asyncio
import selectors
import threading
from contextlib import suppress


class SlowNetwork:
    def __init__(self, port, seconds_each_way):
        self.target, self.delay = port, seconds_each_way
        self.sent = []  # if `records`, all that clients sent: an item for each flight
        self.records = False
        self._loop = asyncio.SelectorEventLoop(selectors.SelectSelector())  # epoll counts whole milliseconds
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        starting = asyncio.start_server(self._relay, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def url(self, direct):
        return direct.replace(f":{self.target}/", f":{self.port}/")

    async def _close(self):
        self._server.close()
        relays = asyncio.all_tasks() - {asyncio.current_task()}
        for relay in relays:
            relay.cancel()
        await asyncio.gather(*relays, return_exceptions=True)
        await asyncio.sleep(2 * self.delay)

    async def _relay(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.target)
        flight = []

        async def carry(reader, writer):
            nonlocal flight
            try:
                while data := await reader.read(1 << 20):
                    if reader is from_server:
                        flight = []
                    elif self.records:
                        if not flight:
                            self.sent.append(flight)
                        flight.append(data)
                    self._loop.call_later(self.delay, writer.write, data)
            finally:
                self._loop.call_later(self.delay, writer.close)

        with suppress(asyncio.CancelledError):  # Python 3.11 would log it
            both = carry(from_client, to_server), carry(from_server, to_client)
            await asyncio.gather(*both, return_exceptions=True)
