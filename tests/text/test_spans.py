from hypothesis import given
from hypothesis import strategies as st

from respell.text.analysis import Word
from respell.text.spans import Span, impose, rebuild

LETTERS = st.text("aeijy", min_size=1, max_size=5)


@given(LETTERS, LETTERS, LETTERS, LETTERS, st.sampled_from([":", ".", ",(", "...", "/"]))
def test_a_kept_word_leaves_the_punctuation_and_the_word_that_touch_it(old, new, old_next, new_next, mark):
    line = old + mark + old_next
    analysis = rebuild(line, [(Word((0, len(line)), (0, 0), 1.0), new + mark + new_next)])
    assert impose(analysis, [Span(0, len(old), old)]).target == old + mark + new_next
    assert impose(analysis, [Span(len(old + mark), len(line), "x")]).target == new + mark + "x"
