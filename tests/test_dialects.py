"""A random table, written in a random dialect, comes back the same or is refused."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import matchlab as ml

WORDS = [
    *["Ada", "Total", "Zoë", "Łódź", "東京", "yes, later", "a;b", "x|y", "tab\there", '12" single'],
    *['"Heroes', "two\nlines", "Source: CRM", "it's", "# one", "sum of parts", "España"],
]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d"]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_column(rng, n, decimal, date_format):
    """The values of a column, and how each is written."""
    kind = pick(rng, ["whole", "decimal", "money", "percent", "date", "flag", "words", "code"])
    marks = str.maketrans(",.", ".," if decimal == "," else ",.")
    if kind in {"whole", "decimal", "money"}:
        places = {"whole": 0, "decimal": rng.integers(1, 5), "money": 2}[kind]
        values = (rng.normal(1, 1, n) * 10.0 ** rng.integers(6)).round(places) + 0.0
        form = f"{'€' * (kind == 'money')}{{:{pick(rng, ['', ','])}.{places}f}}"
        return values, [form.format(value).translate(marks) for value in values]
    if kind == "percent":
        tenths = rng.integers(-999, 999, n)
        return tenths / 1000, [f"{tenth / 10}%".translate(marks) for tenth in tenths]
    if kind == "date":
        days = pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(30_000, size=n), "D")
        return days, days.strftime(date_format)
    if kind == "flag":
        return (flags := rng.random(n) < 0.5), [str(flag).upper() for flag in flags]
    texts = [pick(rng, WORDS) if kind == "words" else f"0{rng.integers(999)}" for _ in range(n)]
    return texts, texts


def random_file(rng):
    """A table, the bytes of a file that holds it, and the options that describe the file."""
    separator, n = pick(rng, ",;\t|"), pick(rng, [2, 5, 30, 250])
    decimal, date_format = pick(rng, ".," if separator == ";" else "."), pick(rng, DATES)
    table, cells = pd.DataFrame({"key": [f"k{row}" for row in range(n)]}), {}
    for name in "abcde"[: rng.integers(1, 6)]:
        values, texts = random_column(rng, n, decimal, date_format)
        gaps = (rng.random(n) < pick(rng, [0, 0.2])) & (np.arange(n) > 0)
        table[name] = pd.Series(values, dtype=object).mask(gaps)
        cells[name] = np.where(gaps, pick(rng, ["", "NA", "#N/A"]), np.array(texts, dtype=object))
    table = table[rng.permutation(table.columns)]
    rows = [list(table), *table.assign(**cells).to_numpy().tolist()]
    rows.insert(rng.integers(1, n + 2), pick(rng, [[], [""] * table.shape[1]]))
    above = pick(rng, [[], [], [["Spring mailing"]], [["Spring mailing"], []]])
    below = pick(rng, [[], [], [[], ["* Figures for the last month are provisional"]]])
    csv.writer(
        text := io.StringIO(),
        delimiter=separator,
        quoting=pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=pick(rng, ["\n", "\r\n"]),
    ).writerows(above + rows + below)
    encoding = pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250"])
    if text.getvalue().encode(encoding, "replace").decode(encoding) != text.getvalue():
        encoding = "utf-8"
    options = {"decimal": decimal, "dayfirst": "%m/%d/" not in date_format, "encoding": encoding}
    options |= {"separator": separator, "quotes": True, "header": len(above) + 1}
    return table, text.getvalue().encode(encoding), options


def as_lists(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


@pytest.mark.parametrize("seed", range(3))
def test_a_random_table_comes_back_or_is_refused(seed, tmp_path):
    rng, refused, path = np.random.default_rng(seed), 0, tmp_path / "random.csv"
    for _ in range(60):
        table, content, options = random_file(rng)
        path.write_bytes(content)
        try:
            found = ml.read_table(path)
        except ValueError as error:
            assert any(f"`{option}`" in str(error) for option in options), content
            found, refused = ml.read_table(path, **options), refused + 1
        assert as_lists(found) == as_lists(table), content
    assert refused < 12
