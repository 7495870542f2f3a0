import csv
import io

import numpy as np
import pytest

from engine.analysis.csv_text import csv_text


def read(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("name", ["=1+1", "+SUM(A1)", "-1+A1", "@cmd", " =1", "\uff1d1"])
def test_text_that_looks_like_a_formula_gets_an_apostrophe_in_cells_and_headers(name):
    assert read(csv_text([name], [[name]])) == [[f"'{name}"], [f"'{name}"]]


def test_a_formula_stays_text_in_a_spreadsheet_that_splits_at_semicolons():
    assert read(csv_text(["job"], [["a;=1+1"]]))[1] == ["a;'=1+1"]


def test_numbers_stay_numbers_and_what_is_missing_is_empty():
    row = [-5, "-5", 2.0, np.float64(-0.25), np.int64(-3), 2.0**60, None, float("nan"), True]
    assert read(csv_text("abcdefghi", [row]))[1] == ["-5", "-5", "2", "-0.25", "-3", str(2**60), "", "", "true"]


def test_commas_quotes_and_line_breaks_are_read_back():
    row = ["a,b", 'say "hi"', "two\nlines", "old\rbreak", "gpu-pool", "größe"]
    assert read(csv_text("abcdef", [row]))[1] == row
