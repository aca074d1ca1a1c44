"""Many spellings give the same numbers, and no input gives anything but an answer or a refusal."""

import io
import random
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnproofs import InputError
from rnnproofs.files.series import read_series

DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%Y%m%d", "%Y-%m-%dT%H:%MZ"]
NUMBERS = ["{:.2f}", "{:.6e}", "{:,.2f}", "{:+.4f}"]
PIECES = [
    *",;\t|\"'\n\r #-+.:/eE()%$\0\xa0",
    "NA",
    "inf",
    "1e999",
    "2020-13-45",
    "Total",
    "9" * 500,
]
PIECES += ["year", "month", "date", "0", "12:30", "Jan", "²", "٣", "1,234", "Q1", "1e300"]


@st.composite
def spelled(draw):
    """A series, and one of the ways to save it."""

    def choose(*options):
        return draw(st.sampled_from(options))

    cents = draw(st.lists(st.integers(-999_999, 999_999), min_size=5, max_size=25))
    values = [cent / 100 for cent in cents]
    separator, number, comma = choose(*",;\t|"), choose(*NUMBERS), choose(False, True)
    cells = [number.format(value) for value in values]
    if comma:
        cells = [cell.translate(str.maketrans(".,", ",.")) for cell in cells]
    if choose(False, True):
        values[2], cells[2] = np.nan, choose("", "NA", "null", "NaN")
    first, layout = date(1999, 12, 30), choose(*DATES)
    rows = [[f"{first + timedelta(day):{layout}}", cell] for day, cell in enumerate(cells)]
    rows = choose([], [["Date", "Value"]]) + rows[:: choose(1, -1)]
    rows = choose([], [["A title"], []]) + rows + choose([], [["Total", "1"]], [[], ["By: us"]])
    quoted = choose(False, True)
    lines = [
        separator.join(f'"{cell}"' if quoted or separator in cell else cell for cell in row)
        for row in rows
    ]
    text = choose("\n", "\r\n", "\r").join(choose([], ["# a, comment"]) + lines + choose([], [""]))
    return values, text.encode(choose("utf-8", "utf-8-sig", "utf-16"))


@settings(max_examples=100)
@given(spelled())
def test_every_spelling_gives_the_same_numbers(case):
    values, content = case
    np.testing.assert_array_equal(read_series(io.BytesIO(content)).values[:, 0], values)


def mutated(text, generator):
    for _ in range(generator.randint(1, 6)):
        at = generator.randrange(len(text) + 1)
        text = (
            text[:at] + generator.choice(PIECES) + text[at + generator.choice([0, 0, 1, 3, 20]) :]
        )
    return text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("trials", [250, pytest.param(2500, marks=pytest.mark.slow)])
def test_damaged_files_get_an_answer_or_a_refusal(trials):
    seeds = [
        "date,x\n2020-01-01,1.5\n2020-01-02,2\n2020-01-03,-4e2\n2020-01-04,7\n",
        "year;month;x\n2020;11;1,5\n2020;12;1.234,5\n2021;1;3\n",
        "1/2/20 10:00\t5\n1/2/20 11:00\t3\n1/2/20 12:00\t4\n",
        "# t x\n0 1.5\n1 2.5\n2 0.5\n",
        "7\n3\n7\n3\n",
        "",
    ]
    generator, answers = random.Random(0), 0
    for _ in range(trials):
        text = mutated(generator.choice(seeds), generator)
        try:
            series = read_series(io.BytesIO(text.encode()), generator.choice([None, None, 2, "x"]))
        except InputError:
            continue
        answers += 1
        assert series.rows and np.isfinite(series.filled).all(), text
    assert trials / 20 < answers < trials
