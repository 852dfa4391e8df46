import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from pd_arena.errors import Invalid
from pd_arena.experiments.figures import curve, standings, timeline
from pd_arena.experiments.report.svg import inline_svg
from tests.support.results import cells_for, play, policy, results_of

COINS = [policy("RANDOM", alpha) for alpha in (0, 0.5, 1)]
NAMES = ["$5 or $6", "<b>&amp;</b>", "_hidden", "しっぺ返し 🙂", "$\\frac{"]


def played(agents, opponents=COINS, noises=(0,), rounds=5):
    pairs = [(agent, opponent) for agent in agents for opponent in opponents]
    cells = [
        cell
        for index, noise in enumerate(noises)
        for cell in cells_for(pairs, {"noise": noise}, 1 + index * len(pairs), rounds=rounds, noise=noise)
    ]
    return results_of((cell, play(cell, range(1, 5))) for cell in cells)


def named(names):
    return [policy("TFT").model_copy(update={"slug": f"s{n}", "name": name}) for n, name in enumerate(names)]


def bars(container):
    return [segment.tolist() for segment in container.lines[2][0].get_segments() if len(segment)]


@pytest.fixture(scope="module")
def results():
    return played([policy("TFT"), policy("ALLD")], noises=(0, 0.1))


@pytest.mark.parametrize("metric", ["cooperation", "payoff"])
def test_a_curve_shows_each_mean_and_a_bar_unless_it_is_exact(results, metric):
    (axes,) = curve(results, metric, agents=["tft"], factors={"noise": 0}).axes
    stats = {
        g.opponent: g.metrics[metric] for g in results.groups if (g.agent, g.factors["noise"]) == ("tft", 0)
    }
    (drawn,), middle = axes.containers, stats["random-50"]
    assert drawn.lines[0].get_xydata().tolist() == [[coin.alpha, stats[coin.slug].mean] for coin in COINS]
    assert np.array(bars(drawn)) == pytest.approx(np.array([[[0.5, middle.ci_low], [0.5, middle.ci_high]]]))


def test_a_timeline_has_one_band_through_rounds_without_variation():
    results = played([policy("TFT")])
    (axes,), (shown,) = timeline(results).axes, (each for each in results.timelines if each.agent == "tft")
    assert axes.lines[0].get_ydata().tolist() == shown.mean
    (band,) = axes.collections[0].get_paths()
    assert {*enumerate(shown.ci_low, 1), *enumerate(shown.ci_high, 1)} == set(
        map(tuple, band.vertices.tolist())
    )
    assert not timeline(played([policy("TFT")], [policy("ALLD")])).axes[0].collections


def test_standings_are_in_order_of_the_metric_with_a_panel_for_each_condition(results):
    for metric, order in (("payoff", ["ALLD", "TFT"]), ("cooperation", ["TFT", "ALLD"])):
        panels = standings(results, metric).axes
        assert [axes.get_title() for axes in panels] == ["noise = 0", "noise = 0.1"]
        assert [label.get_text() for label in panels[1].get_yticklabels()] == order
        assert len(bars(panels[1].containers[0])) == 2


def test_a_large_design_is_split_into_panels_and_cut():
    results = played(named(map(str, range(31))), COINS[:2], noises=(0, 0.1, 0.2, 0.3, 0.4), rounds=2)
    figure = timeline(results)
    assert (len(figure.axes), max(len(axes.lines) for axes in figure.axes)) == (24, 6)
    assert figure.texts[0].get_text() == "The first 24 of 30 panels"
    (axes,) = standings(results, factors={"noise": 0}).axes
    assert axes.get_xlabel() == "Payoff (the first 30 of 31 agents)"


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (curve, "Random opponents of two α"),
        (timeline, "two rounds or more"),
        (lambda results: standings(results, "promises_kept"), "No completed match defines 'promises_kept'"),
        (lambda results: standings(results, "payof"), "Did you mean 'payoff'"),
        (lambda results: standings(results, agents=["tfft"]), "Did you mean 'tft'"),
        (lambda results: standings(results, factors={"noise": 0.5}), "No condition .* noise = 0.5"),
    ],
)
def test_nothing_to_draw_names_its_cause(draw, cause):
    with pytest.raises(Invalid, match=cause):
        draw(played([policy("TFT")], [policy("ALLD")], rounds=1))


@pytest.mark.parametrize("draw", [curve, timeline, standings])
def test_names_stay_text(draw):
    figure = draw(played(named([*NAMES, "W" * 200])))
    figure.savefig(BytesIO(), format="png")  # a missing glyph would warn, and so fail
    svg = ElementTree.fromstring(inline_svg(figure, 'A "title"'))
    texts = {element.text for element in svg}
    assert (svg.get("aria-label"), svg.get("role")) == ('A "title"', "img")
    assert {*NAMES} <= texts and any(text and text.endswith("W…") for text in texts)
    assert {element.tag.partition("}")[2] for element in svg.iter()} == {"svg", "path", "text"}


def test_threads_draw_the_same_svg_and_change_no_setting(results):
    before = matplotlib.rcParams.copy()
    with ThreadPoolExecutor(4) as threads:
        drawn = set(threads.map(lambda _: inline_svg(curve(results), "Curve"), range(4)))
    assert len(drawn) == 1 and " id=" not in drawn.pop()
    assert matplotlib.rcParams.copy() == before and "matplotlib.pyplot" not in sys.modules


def test_matplotlib_waits_for_its_first_use():
    program = "import sys, pd_arena.cli.main, pd_arena.api.app; print(sys.modules.keys() & {'matplotlib'})"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
