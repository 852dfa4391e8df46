"""A class that plays in a room over HTTP, as its phones do."""

import pandas as pd

from pd_arena.scripting.frames import read_csv
from tests.support.arena import eventually


class Phone:
    def __init__(self, room, nickname):
        self.room, self.nickname = room, nickname
        self.key = room.api.ok("POST", f"{room.path}/join", json={"nickname": nickname})["key"]
        self.bearer = {"Authorization": f"Bearer {self.key}"}

    def send(self, method, route, body=None):
        return self.room.api.request(method, f"{self.room.path}/{route}", json=body, headers=self.bearer)

    def seat(self):
        return self.send("GET", "seat").raise_for_status().json()

    def until(self, **wanted):
        return eventually(lambda: seat if wanted.items() <= (seat := self.seat()).items() else None)

    def move(self, move):
        """Move in the open round."""
        seat = self.until(status="playing", moved=False)
        given = {"stage": seat["stage"], "round": seat["round"], "move": move}
        return self.send("POST", "moves", given).raise_for_status().json()


class Class:
    def __init__(self, api, nicknames=(), rounds=3, **request):
        self.api = api
        request = {"schedule": ["peer"], **request, "game": {"rounds": rounds, **request.get("game", {})}}
        self.made = api.ok("POST", "/rooms", json=request)
        self.path, self.experiment = f"/rooms/{self.made['code']}", self.made["experiment"]
        self.phones = [Phone(self, nickname) for nickname in nicknames]

    def act(self, action):
        return self.api.ok("POST", f"{self.path}/{action}")

    def shown(self):
        return self.api.read(self.path)

    def play(self, choose=lambda phone, seat: "C", phones=None):
        """Play until none of these phones is in a match."""
        playing = list(phones or self.phones)

        def all_done():
            seats = [(phone, phone.seat()) for phone in playing]
            playing[:] = [phone for phone, seat in seats if seat["status"] == "playing"]
            for phone, seat in seats:
                if seat["status"] == "playing" and not seat["moved"]:
                    given = {"stage": seat["stage"], "round": seat["round"], "move": choose(phone, seat)}
                    phone.send("POST", "moves", given).raise_for_status()
            return not playing

        eventually(all_done, longest_pause=0.2)

    def matches(self):
        """The export's rows, oldest first."""
        table = read_csv(
            self.api.get(f"/experiments/{self.experiment}/export", params={"table": "matches"}).content
        )
        return table.astype(object).where(pd.notna(table), None).sort_values("match").to_dict("records")
