import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.experiments.exporting.arrow import array_of

VALUES = {
    pa.string(): st.text(),
    pa.bool_(): st.booleans(),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.float64(): st.floats(allow_nan=False) | st.integers(-(2**53), 2**53),
}


@given(st.data())
def test_an_array_is_the_one_that_pyarrow_makes(data):
    for kind, each in VALUES.items():
        values = data.draw(st.lists(st.none() | each)) * data.draw(st.integers(1, 3))
        assert array_of(values, kind).equals(pa.array(values, kind))
