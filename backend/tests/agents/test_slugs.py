import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.agents.slugs import MAX_SLUG, free_slug, slugify
from pd_arena.api.routes import agents


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("Tit-for-Tat", "tit-for-tat"),
        ("  The Prisoner's  friend! ", "the-prisoners-friend"),
        ("Élodie Straße Łódź", "elodie-strasse-lodz"),
        ("../a/b?c", "a-b-c"),
        ("Random(0.3)", "random-30"),
        ("Random(0.07)", "random-7"),
        ("Random(1.0)", "random-100"),
        ("Random(0.125)", "random-12-5"),
    ],
)
def test_slugs(name, slug):
    assert slugify(name) == slug


def test_names_without_latin_letters_get_slugs_of_their_own():
    slugs = {slugify(name) for name in ("協力者", "裏切り者", "協力者 2", "裏切り者 2", "🙂")}
    assert len(slugs) == 5
    assert all(slug.startswith("agent-") for slug in slugs)


def test_a_slug_in_use_or_reserved_is_numbered():
    assert free_slug("TFT", {"tft", "tft-2"}) == "tft-3"
    assert free_slug("Human", set()) == "human-2"


def test_no_slug_is_also_a_route():
    words = {found[1] for route in agents.router.routes if (found := re.match(r"/agents/(\w+)", route.path))}
    assert "export" in words
    assert [word for word in words if free_slug(word, set()) == word] == []


@given(st.text(max_size=200) | st.text("a -", min_size=55, max_size=200))
def test_any_name_gives_short_distinct_slugs_that_are_safe_in_an_address(name):
    first = free_slug(name, set())
    second = free_slug(name, {first})
    assert first != second
    for slug in (first, second):
        assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", slug)
        assert len(slug) <= MAX_SLUG
