"""Precision and all pairs, from Python."""

import pytest

import pd_arena as pa


def test_a_shortfall_warns_and_all_pairs_are_compared():
    precision = {"half_width": 0.001, "max_replicates": 12}
    with pytest.warns(UserWarning, match="0.001"):
        run = pa.run(agents=["allc", "alld", "tft"], opponents=["random-50"], precision=precision, seed=1)
    pairs = run.compare()
    assert list(zip(pairs.a, pairs.b, strict=True)) == [("allc", "alld"), ("allc", "tft"), ("alld", "tft")]
    assert pairs["mean"][1] == run.compare("allc", "tft")["mean"][0] and pairs.p_holm[1] >= pairs.p_value[1]
    with pytest.raises(pa.Error, match="both"):
        run.compare("allc")
