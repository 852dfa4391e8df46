"""The methods paragraph says what was done, and nothing that was not."""

from tests.support.audits import DESIGN


def methods(api, **design):
    return api.read(f"/experiments/{api.experiment(**design)['id']}/methods")["text"]


def check(text, has, lacks=()):
    assert [each for each in has if each not in text] == []
    assert [each for each in lacks if each in text] == []


def test_of_policies_alone(api):
    check(
        methods(api, agents=["tft", "allc", "alld"], replicates=1, seed=3, game={"rounds": 20}),
        [
            "round robin",
            "All were programmed",
            "(5, 3, 1, 0)",
            "lasted 20 rounds",
            "no noise",
            "seed 3",
            "exact",
        ],
        ["model", "prompt", "repl", "interval"],
    )


def test_of_simulated_personas_in_games_that_vary(api):
    game = {"stop_probability": 0.1, "payoffs_b": {"temptation": 4}, "framing": "business"}
    check(
        methods(
            api,
            pairs=[["selfish", "tft"]],
            replicates=2,
            simulate=True,
            game=game,
            factors={"noise": [0, 0.05]},
        ),
        [
            "simulated by its rule, with no model",
            "each level of noise (2 levels)",
            "(5, 3, 1, 0) in seat A and (4, 3, 1, 0) in seat B",
            "ended after each round with probability 0.1",
            "probability 0 or 0.05, depending on the condition",
            "2 matches for each pairing and condition",
            "95% intervals",
        ],
        ["price war", "temperature"],
    )


def test_of_a_model_under_treatments_with_failed_matches(api, model):
    model.script = lambda request: "C" if request.body["temperature"] else "Hmm."
    factors = {"temperature": [0, 0.7], "talk": {"quiet": {}, "chat": {"chat": True, "memory": "full"}}}
    game = {"rounds": 2, "window": 4, "announce_horizon": True, "goal": "joint", "answer": "exact"}
    check(
        methods(api, **DESIGN | {"replicates": 1, "llm": "gpt-4.1-mini", "game": game, "factors": factors}),
        [
            "gpt-4.1-mini (temperature 0 or 0.7)",
            "answered as gpt-4.1-mini",
            "the last 4 rounds or the full history",
            "horizon was announced",
            "A model's goal was set to the sum of both scores",
            "In some conditions, each model sent one free message",
            "exactly one of the labels",
            "Of 4 matches, 2 failed",
        ],
        ["audit", "tools", "our own wording"],
    )


def test_it_does_not_guess_what_a_template_tells(api):
    game = {"rounds": 1, "answer": "exact", "templates": {"round": "{{ options[0] }} ou {{ options[1] }} ?"}}
    check(
        methods(api, **DESIGN | {"replicates": 1, "game": game}),
        ["one-shot", "Our own wording replaced the round prompt."],
        ["standard prompts", "horizon", "last 10 rounds"],
    )


def test_it_states_the_stopping_rule_and_the_report_names_who_fell_short(api):
    precision = {"half_width": 0.001, "max_replicates": 15}
    played = api.experiment(
        agents=["tft"], opponents=["random-50", "allc"], replicates=2, precision=precision
    )
    check(
        api.read(f"/experiments/{played['id']}/methods")["text"],
        [
            "After a first 2 matches",
            "within ±0.001 in cooperation",
            "2 to 15 matches each, and 1 of 2 fell short",
        ],
        ["The design had"],
    )
    short = (
        api.get(f"/experiments/{played['id']}/report")
        .text.split("Short of the precision")[1]
        .split("<h2>")[0]
    )
    assert "Random(0.5)" in short and "ALLC" not in short


def test_of_imported_games(api):
    rows = "match,round,agent_a,agent_b,move_a,move_b\n1,1,dove,hawk,C,D\n1,2,dove,hawk,D,D\n"
    imported = api.ok("POST", "/experiments/import", content=rows)
    text = api.read(f"/experiments/{imported['id']}/methods")["text"]
    check(
        text, ["played elsewhere", "dove and hawk", "assumed to be (5, 3, 1, 0)"], ["We ran", "seed", "noise"]
    )
