"""What a notebook shows is in its page and its PDF, or else both say that it is not."""

import ast
import base64
import datetime as dt
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
import unicodedata
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import openpyxl
import pandas as pd
import psutil
import pypdf
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from PIL import Image
from typer.testing import CliRunner

import matchlab as ml
from matchlab.cli import app
from matchlab.rendering.assets import Resources, typeset
from matchlab.rendering.latex import latex_to_typst
from matchlab.rendering.markup import Formula, from_html, from_markdown
from matchlab.rendering.pdf import to_typst

markdown = new_markdown_cell
Image.new("RGB", (40, 20), "red").save(_png := io.BytesIO(), "PNG")
PNG = base64.b64encode(_png.getvalue()).decode()
PLOTLY = {"application/vnd.plotly.v1+json": {"data": []}}
HIDING = pd.DataFrame({"name": ["Ada"], "secret": ["secret"], "age": [36]}).style.set_table_styles(
    {"secret": [{"selector": "", "props": "display: none"}]}
)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shows(data):
    return new_code_cell("show()", outputs=[new_output("display_data", data)])


def save(*cells, **metadata):
    Path("work.ipynb").write_text(json.dumps(new_notebook(cells=list(cells), metadata=metadata)))


def pdf_text(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(pdf).pages).split())


@pytest.fixture(params=["work.html", "work.pdf"])
def hand_in(request):
    """Render cells, and return the text of the result and what the command said."""

    def render(*cells, options=()):
        save(*cells)
        result = CliRunner().invoke(app, ["render", "work.ipynb", "--out", request.param, *options])
        assert result.exit_code == 0, result.output
        if request.param.endswith("pdf"):
            return pdf_text(request.param), result.output
        page = BeautifulSoup(Path(request.param).read_bytes(), "html5lib").main
        for cell in page.select("td, th, li, p"):
            cell.append(" ")
        for power in page.select("sup"):
            power.string = power.text.replace("6", "⁶")
        return " ".join(page.text.split()), result.output

    return render


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (
            markdown("<div>if p < 0.05 and n > 30 we reject</div>"),
            "if p < 0.05 and n > 30 we reject",
        ),
        (markdown("<table><tr><td>56<td>78</table>"), "56 78"),
        (markdown("if a<b and c>d, use a <style> tag"), "if a<b and c>d, use a <style> tag"),
        (markdown("<font size=3>" * 400 + "never closed"), "never closed"),
        (markdown("half an emoji \ud83d here"), "half an emoji ? here"),
        (markdown("10<sup>6</sup> rows"), "10⁶ rows"),
        (markdown("a List<int> by <your name> &amp; me"), "a List<int> by <your name> & me"),
        (markdown("<p>one<p>two<!-- secret --><style>p {color: red}</style>"), "one two"),
        (markdown("<details><summary>Why?</summary> Because</details>"), "Why? Because"),
        (markdown("From $5 to $9, or `$x$`"), "From $5 to $9, or $x$"),
        (shows({"text/html": HIDING.to_html()}), "name age 0 Ada 36"),
        (new_raw_cell("\\newpage <as typed>"), "\\newpage <as typed>"),
        (shows({"text/html": "<b>Total:</b> 35", "text/plain": "<HTML object>"}), "Total: 35"),
        (shows({"text/html": "<p>Two</p><table><td>1</table><table><td>2</table>"}), "Two 1 2"),
        (shows({"text/markdown": "**Total:** 35"}), "Total: 35"),
        (shows({"application/json": {"gift": 4}, "text/plain": "<JSON object>"}), '"gift": 4'),
        (new_code_cell("# | a | b |\nx = 1", execution_count=1), "# | a | b |"),
        (new_code_cell("", outputs=[new_output("stream", text="left over")]), "left over"),
        (
            new_code_cell("x", outputs=[new_output("error", ename="NameError", evalue="no x")]),
            "NameError: no x",
        ),
    ],
)
def test_content_is_kept(hand_in, cell, expected):
    text, said = hand_in(cell)
    assert expected in text and "Warning" not in said
    assert not any(word in text for word in ["object>", "secret", "color"])


@pytest.mark.parametrize(
    ("cell", "what"),
    [
        (shows(PLOTLY), "a Plotly figure"),
        (shows({"text/html": "<div id='chart'></div><script>draw()</script>"}), "interactive"),
        (
            shows({"application/vnd.jupyter.widget-view+json": {}, "text/plain": "Box()"}),
            "a widget",
        ),
        (shows({"text/html": "<iframe src='https://example.org'></iframe>"}), "an embedded page"),
        (shows({"image/png": PNG[:40]}), "a picture"),
        (shows({"text/html": "<div></div>", "application/javascript": "draw()"}), "the output of"),
        (shows({"text/latex": r"\begin{tabular}{rr} 56 & 78 \end{tabular}"}), "the formula"),
        (markdown(r"\begin{itemize} one \end{itemize}"), "the formula"),
        (markdown("![map](https://example.org/map.png)"), "the picture map at"),
        (markdown("![map](gone.png)"), "the picture map at gone.png"),
        (markdown("![map](attachment:gone.png)"), "the picture map"),
        (markdown(r"$\nonsense + 1$"), r"the formula \nonsense + 1"),
    ],
)
def test_what_cannot_be_drawn_is_marked_and_reported(hand_in, cell, what):
    text, said = hand_in(markdown("First"), cell)
    assert f"[Not shown: {what}" in text and f"Warning: Cell 2: Not shown: {what}" in said


@pytest.mark.parametrize(
    "cell",
    [
        markdown('<p align="center"><img src="dot.png" width="50%"></p>'),
        markdown("![dot][1]\n\n[1]: dot.png"),
        markdown(
            "<center><img src='attachment:a.png'></center>",
            attachments={"a.png": {"image/png": PNG}},
        ),
        markdown("| a |\n|-|\n| ![](dot.png) |"),
        shows({"text/html": f'<img src="data:image/png;base64,{PNG}">'}),
        shows({"text/markdown": "![](dot.png)"}),
        shows(PLOTLY | {"text/html": "<script>draw()</script>", "image/png": PNG}),
    ],
)
def test_pictures_are_inside(hand_in, cell):
    Path("dot.png").write_bytes(base64.b64decode(PNG))
    text, said = hand_in(cell)
    assert "![" not in text and "Warning" not in said
    if Path("work.pdf").exists():
        assert [x.image.size for x in pypdf.PdfReader("work.pdf").pages[0].images] == [(40, 20)]
    else:
        assert Path("work.html").read_text(encoding="utf-8").count(PNG) == 1


@pytest.mark.parametrize("cell", [markdown, lambda html: shows({"text/html": html})])
def test_a_formula_in_html_is_drawn(hand_in, cell):
    text, said = hand_in(cell("<div>Area $x^2$ here</div>"))
    assert "Area here" in text and "Warning" not in said


@pytest.mark.parametrize(
    ("typed", "left"),
    [
        (r"5 $\times$3", "5 3"),
        ("at $p<$0.05 and $R^2=$0.9", "at 0.05 and 0.9"),
        (r"$10 each, or \$3 if $ x^2 $ holds", "$10 each, or $3 if holds"),
        (
            "cost ($) and price ($/kg), or [$] and [k$]",
            "cost ($) and price ($/kg), or [$] and [k$]",
        ),
        (r"so $y = \text{cost is $c$ each}$ and $2 \text{ if $x$}$ hold", "so and hold"),
        ("cost ($) of plan_a: US$5", "cost ($) of plan_a: US$5"),
    ],
)
def test_formulas_are_told_from_prices(hand_in, typed, left):
    assert left in hand_in(markdown(typed))[0]


@pytest.mark.parametrize(
    "latex",
    [
        r"A = \begin{pmatrix} 1 & \\ \frac12 & -x \end{pmatrix}^{-1}",
        r"\begin{cases} 1 & \text{if } x \ge 0 \\ 0 & \text{else} \end{cases}",
        r"\begin{align} a &= b \label{one} \\ &\not= c \end{align}",
        r"\left[ \begin{array}{c|r} 1 & 2 \\ \hline 3 & 4 \end{array} \right]",
        r"\underbrace{\sum_{i=1}^n (y_i - \hat y_i)^2}_{\text{50\% fit}} + \lambda \|\boldsymbol\beta\|_1",
        r"\arg\max_\theta {\color{red} a} \! \hspace{1cm} \xrightarrow{f} \bigg\{ b \bigg\} \tag{1}",
        r"\binom nk \sqrt[3]{\bar x} \Big( \mathbb E \Big) \boxed{\color{red} f'(x)} \operatorname{Var}",
        r"\pmatrix{1 & 2 \cr 3 & 4} {n \choose k} \sum_{\substack{i \\ j}} \left. x \middle| y \right\}",
    ],
)
def test_the_usual_mathematics_is_drawn(latex):
    assert Formula(latex, display=True).drawn().name == Formula(latex).drawn().name == "img"


def drawing(latex):
    """A formula's characters, and its width and height in ems."""
    sheet = "#set page(width: auto, height: auto, margin: 0pt)\n#set text(10pt)\n"
    (page,) = pypdf.PdfReader(io.BytesIO(typeset(f"{sheet}$ {latex_to_typst(latex)} $"))).pages
    text = unicodedata.normalize("NFKC", "".join(page.extract_text().split()))
    return text, page.mediabox.width / 10, page.mediabox.height / 10


@pytest.mark.parametrize(
    ("latex", "characters"),
    [
        (r"\begin{aligned}[t] a &= 1 \\[4pt] b &= 2 \\*[1ex] \end{aligned}", "a=1b=2"),
        (r"\begin{matrix} a \\ [b] \end{matrix}", "a[b]"),
        (r"\begin{alignat*}{2} a &= b \end{alignat*}", "a=b"),
        (r"\operatorname*{arg\,max}_x", "argmaxx"),
        (r"a \hspace*{1em} b \kern-2pt c \mkern 3mu d", "abcd"),
        (r"y = \text{cost is $c^2$ each, 5\% of a_b}", "y=costisc2each,5%ofa_b"),
        (r"\tag*{A} x \sim \{ y \ast z \}", "x∼{y∗z}A"),
        (r"\bra c \ket d \operatorname{k-means}", "⟨c||d⟩k‐means"),
        ("a % an aside\n + b", "a+b"),
        (r"\DeclareMathOperator*{\top}{best} \newcommand\two[2]{#2#1} \top \two ab", "bestba"),
    ],
)
def test_a_formula_prints_its_own_characters_and_no_others(latex, characters):
    assert sorted(drawing(latex)[0]) == sorted(characters)


def test_a_formula_has_the_spaces_that_it_asks_for():
    assert drawing(r"a\hspace*{2.54cm}b")[1] - drawing("ab")[1] == pytest.approx(7.2, abs=0.1)
    lines = r"\begin{cases} a \\%s b \end{cases}"
    assert drawing(lines % "[20pt]")[2] - drawing(lines % "")[2] == pytest.approx(2, abs=0.3)
    pairs = drawing(r"\begin{aligned} u &= 2 & v &= 7 \end{aligned}")
    assert pairs[1] - drawing("u = 2 v = 7")[1] == pytest.approx(2, abs=0.1)
    assert drawing(r"\operatorname*{best}_{xyz}")[1] == drawing(r"\operatorname{best}")[1]


@pytest.mark.parametrize(
    "latex",
    [
        r"a \hspace{\fill} b",
        r"\begin{matrix} a \\[b] \end{matrix}",
        r"\begin{pmatrix*}[r] a \end{pmatrix*}",
        r"\begin{array}{c@{:}c} a & b \end{array}",
        r"\begin{matrix} a \end{cases}",
        r"\color[rgb]{1,0,0} a",
        r"\text{a \unknown b}",
        r"\underrightarrow{ab}",
        r"\newcommand{\vec}[1][x]{#1} \vec a",
        r"\left( a",
        "a } b",
        "a & b",
        "50% of x",
        "{" * 2000 + "}" * 2000,
    ],
    ids=lambda latex: latex[:40],
)
def test_a_formula_that_is_not_understood_is_marked(latex):
    assert Formula(latex).drawn().get_text() == f"[Not shown: the formula {latex}]"


def test_a_macro_holds_in_later_cells_and_outputs():
    definition = markdown(r"$\renewcommand{\vec}[1]{\mathbf{#1}}$")
    save(definition, markdown(r"$$\vec x$$"), shows({"text/latex": r"$\vec x$"}))
    assert CliRunner().invoke(app, ["render", "work.ipynb"]).exit_code == 0
    pictures = BeautifulSoup(Path("work.html").read_bytes(), "html5lib").select("img.display")
    assert [x["src"] for x in pictures] == [Formula(r"\mathbf x", True).drawn()["src"]] * 2


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Cost ($) | price ($)", ["Cost ($)", "price ($)"]),
        ("| US$/kg | US$/t |", ["US$/kg", "US$/t"]),
        ("|in $|in k$|", ["in $", "in k$"]),
        (r"| Cost ($) \| price ($) | n |", ["Cost ($) | price ($)", "n"]),
        ("| $P(a|b)$ | $|x|$ |", ["P(a|b)", "|x|"]),
    ],
)
def test_dollars_and_bars_leave_a_table_whole(header, cells):
    table = from_markdown(f"{header}\n|---|--:|\n| 1 | 2 |", Resources())
    assert [cell.img["alt"] if cell.img else cell.text for cell in table("th")] == cells


@pytest.mark.parametrize(
    ("target", "heading"),
    [
        ("2-results", 2),
        ("2.-Results", 2),
        ("2-results-1", 4),
        ("café--fit_all-r2", 3),
        ("my-report", 1),
    ],
)
def test_a_link_leads_to_its_heading(hand_in, target, heading):
    headings = ["# My report", "## 2. Results", "## Café & `fit_all`: $R^2$", "## 2. Results"]
    cells = [markdown(f"{x}\n\nbelow{at}" + "\n\nfiller" * 60) for at, x in enumerate(headings, 1)]
    hand_in(*cells, markdown(f"[go](#{target})"))
    if Path("work.html").exists():
        page = BeautifulSoup(Path("work.html").read_bytes(), "html5lib")
        place = page.find(id=unquote(page.find("a", string="go")["href"][1:]))
        assert place.find_next("p").text == f"below{heading}"
    else:
        pdf = pypdf.PdfReader("work.pdf")
        (link,) = pdf.pages[-1]["/Annots"]
        assert f"below{heading}" in pdf.pages[pdf.get_page_number(link["/Dest"][0])].extract_text()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ({"source": "x = 1"}, "x = 1"),
        ({"source": None, "outputs": [{"output_type": "stream", "text": ["a", "b"]}]}, "ab"),
        ({"outputs": [{"output_type": "error", "evalue": "no x"}]}, "no x"),
        ({"outputs": [{"output_type": "execute_result"}]}, "First"),
        ({"outputs": [{"output_type": "new", "name": "x"}]}, "[Not shown: an output of type new]"),
        ({"outputs": [{}]}, "[Not shown: an output of type unknown]"),
    ],
)
def test_a_notebook_that_lacks_keys_is_rendered(cell, expected):
    cells = [new_code_cell("First", execution_count=1), {"cell_type": "code", **cell}]
    Path("work.ipynb").write_text(json.dumps({"cells": cells}))
    assert CliRunner().invoke(app, ["render", "work.ipynb"]).exit_code == 0
    assert expected in BeautifulSoup(Path("work.html").read_bytes(), "html5lib").main.text


@pytest.mark.parametrize(
    "cell",
    [
        "text",
        {"source": "x"},
        {"cell_type": "code", "outputs": 3},
        {"cell_type": "markdown", "metadata": {"tags": 3}},
    ],
)
def test_a_damaged_cell_is_named(cell):
    Path("work.ipynb").write_text(json.dumps({"cells": [markdown("First"), cell]}))
    result = CliRunner().invoke(app, ["render", "work.ipynb"])
    assert result.exit_code == 2 and "cell 2" in result.output


@pytest.mark.parametrize("scheme", ["JavaScript", " jAvA&#9;script", "VBScript", "DATA"])
def test_a_link_that_runs_code_is_dropped_in_any_case(scheme):
    html = f'<a href="{scheme}:go()">bad</a> <a href="HTTPS://example.org">good</a>'
    save(markdown(f"[bad](JavaScript:go()) {html}"), shows({"text/html": html}))
    assert CliRunner().invoke(app, ["render", "work.ipynb"]).exit_code == 0
    page = BeautifulSoup(Path("work.html").read_bytes(), "html5lib").main
    assert [link.text for link in page.select("a[href]")] == ["good"] * 2
    assert page.text.count("bad") == 3


@pytest.mark.parametrize(
    ("title", "counts"), [("Report", (1, 1)), (None, (0, 1)), ("Question 1", (0, 1))]
)
def test_a_heading_goes_only_if_it_is_the_title(hand_in, title, counts):
    text, _ = hand_in(markdown("# Question 1\nYes"), options=["--title", title] if title else [])
    assert (text.count("Report"), text.count("Question 1")) == counts


@pytest.mark.parametrize("joint", "-_")
@pytest.mark.parametrize("code", ["shown", "appendix"])
def test_tags_remove_cells_inputs_and_outputs(hand_in, joint, code):
    cells = [
        new_code_cell(
            f"code_{part}",
            outputs=[new_output("stream", text=f"result_{part}")],
            metadata={"tags": [f"remove{joint}{part}"]},
        )
        for part in ["cell", "input", "output"]
    ]
    draft = markdown("# draft_title", metadata={"tags": [f"remove{joint}cell"]})
    text, _ = hand_in(draft, *cells, options=["--code", code])
    assert set(re.findall(r"\w+_\w+", text)) == {"result_input", "code_output"}


@pytest.mark.parametrize(("stream", "left"), [("stderr", "on_stdout"), ("stdout", "on_stderr")])
def test_tags_remove_one_stream(hand_in, stream, left):
    outputs = [new_output("stream", name=x, text=f"on_{x}") for x in ["stdout", "stderr"]]
    text, _ = hand_in(new_code_cell("", outputs=outputs, metadata={"tags": [f"remove-{stream}"]}))
    assert re.findall(r"on_\w+", text) == [left]


def test_a_page_fetches_nothing_and_runs_nothing():
    html = """<link rel=stylesheet href=//example.org/a.css><meta http-equiv=refresh content=0>
    <style>@import "//example.org/b.css"; p { background: url(//example.org/c.png) }</style>
    <p onclick="go()" style="background: image-set('//example.org/d.png' 1x)">Kept</p>
    <table background=//example.org/e.png><td><a href="javascript:go()">Link</a></table>
    <svg width=9 height=9 onload="go()"><circle r=4 /></svg><img src=//example.org/f.png>"""
    save(markdown(html), shows({"text/html": html}))
    assert CliRunner().invoke(app, ["render", "work.ipynb"]).exit_code == 0
    page = BeautifulSoup(Path("work.html").read_bytes(), "html5lib").main
    values = [str(value) for tag in page.find_all() for value in tag.attrs.values()]
    assert not [value for value in values if "example.org" in value or "go()" in value]
    assert not page.select("script, style, link, meta, svg") and page.text.count("Kept") == 2


def placed_words(document):
    """The page, and the place in points, of each piece of text in a PDF."""
    found = []
    for number, page in enumerate(pypdf.PdfReader(io.BytesIO(document.to_pdf())).pages):

        def note(text, frame, at, *_, number=number):
            x, y = (at[4] * frame[i] + at[5] * frame[2 + i] + frame[4 + i] for i in (0, 1))
            found.extend((word, number, round(x), round(y)) for word in text.split())

        page.extract_text(visitor_text=note)
    return found


@pytest.mark.parametrize(
    ("rows", "words", "caption"), [(10, 150, None), (120, 1, "Long"), (1, 2000, "Tall")]
)
def test_tables_break_across_pages(rows, words, caption):
    cells = [" ".join(f"r{row}w{word}" for word in range(words)) for row in range(rows)]
    (document := ml.Document("Notes")).table(pd.DataFrame({"remark": cells}), caption)
    placed, rows_at = placed_words(document), defaultdict(set)
    body = [entry for entry in placed if re.fullmatch(r"r\d+w\d+", entry[0])]
    assert [word for word, *_ in body] == " ".join(cells).split()
    for word, page, _, y in body:
        rows_at[page, y].add(word.partition("w")[0])
    assert all(len(found) == 1 and y > 60 for (_, y), found in rows_at.items())
    pages = sorted({page for _, page, *_ in body})
    assert len(pages) > 1 and [page for word, page, *_ in placed if word == "remark"] == pages


@pytest.mark.parametrize("columns", [17, 60])
def test_a_wide_table_stays_a_table_within_the_margins(columns):
    names = [f"measure_{column}" for column in range(columns)]
    table = pd.DataFrame({name: [f"a_{name}", f"b_{name}"] for name in names}, ["first", "second"])
    (document := ml.Document("Wide")).table(table)
    placed = placed_words(document)
    lines = {word: (page, y) for word, page, _, y in placed}
    labelled = {(page, y + d) for word, page, _, y in placed if word == "first" for d in (-1, 0, 1)}
    assert all(lines[f"a_{name}"] in labelled and name in lines for name in names)
    assert max(x for _, _, x, _ in placed) < 530


@pytest.mark.parametrize(
    "remark", ["fine", "two\nlines", "a remark that is long enough to wrap " * 4]
)
def test_a_compact_table_looks_the_same(remark, monkeypatch):
    sales = pd.DataFrame({"town": ["Lyon", "Oslo"] * 40, "sold": np.arange(80.0) ** 3})
    sales = sales.assign(remark=remark).set_index("town", append=True).swaplevel().sort_index()
    sales.iloc[5:9, 1] = ""
    styler = sales.style.highlight_max("sold", color="red").set_properties(**{"white-space": "pre"})
    looks = []
    for most in [1000, 0]:
        monkeypatch.setattr("matchlab.rendering.pdf._MOST_CELLS", most)
        (document := ml.Document("Sales")).table(styler)
        pdf = pypdf.PdfReader(io.BytesIO(document.to_pdf()))
        red = [b"1 0 0 scn" in page.get_contents().get_data() for page in pdf.pages]
        looks.append((placed_words(document), red, pdf.trailer["/Size"]))
    (usual, red, n_objects), (compact, also_red, fewer) = looks
    assert compact == usual and red == also_red and sum(red) == 1 and fewer < n_objects


def test_a_large_picture_keeps_every_pixel():
    pixels = np.random.default_rng(0).integers(256, size=(120, 200, 4), dtype=np.uint8)
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    (document := ml.Document("Noise")).figure(png.getvalue())
    (picture,) = pypdf.PdfReader(io.BytesIO(document.to_pdf())).pages[0].images
    assert np.array_equal(picture.image, pixels)


def test_printed_columns_stay_on_their_lines():
    (document := ml.Document("Wide")).code("first" + " 0.12345" * 17 + "    last", "")
    lines = {word: y for word, _, _, y in placed_words(document)}
    assert lines["first"] == lines["last"]


@pytest.mark.parametrize(
    ("html", "printed"),
    [
        ("<ol reversed><li>x<li>y<li>z</ol>", "3. x 2. y 1. z"),
        ("<ol><li>x<li value=7>y<li>z</ol>", "1. x 7. y 8. z"),
        ("<ol reversed start=1><li>x<li>y<li>z</ol>", "1. x 0. y -1. z"),
        ("<ol type=i start=4><li>x<li value=oops>y<ol><li>z</ol></ol>", "iv. x v. y 1. z"),
    ],
)
def test_a_list_keeps_its_numbers(html, printed):
    (document := ml.Document("List")).text(html)
    assert printed in pdf_text(io.BytesIO(document.to_pdf()))
    typed, kept = BeautifulSoup(html, "html5lib"), from_html(html, Resources())
    assert [tag.attrs for tag in kept("li") + kept("ol")] == [
        tag.attrs for tag in typed("li") + typed("ol")
    ]


def test_a_styler_keeps_its_formats_and_the_length_of_its_bars():
    shares = pd.DataFrame({"share": [0.25, 1]}).style.format("{:.0%}").bar(color="red")
    (document := ml.Document("Bars")).table(shares)
    assert "25%" in pdf_text(io.BytesIO(document.to_pdf()))
    markup, _ = to_typst(from_html(shares.to_html(), Resources()))
    assert '(rgb("#ff0000ff"), 25.0%), (rgb("#ffffff"), 25.0%)' in markup


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=25))
def test_any_text_in_a_table_stays_text(text):
    (document := ml.Document(text)).table(pd.DataFrame({"a": [f"x{text}x"]}), text)
    assert f"x{text}x".replace(" ", "") in pdf_text(io.BytesIO(document.to_pdf())).replace(" ", "")


def code_after(*cells):
    """What `code_so_far` gives in a fresh IPython that has run these cells."""
    script = (
        "import matchlab as ml; from IPython import InteractiveShell as Shell\n"
        "shell = Shell.instance()\n"
        f"for cell in {[*cells, 'pass']}: shell.run_cell(cell, store_history=True)\n"
        "print(); print(ml.code_so_far())"
    )
    settings = os.environ | {"IPYTHONDIR": "ipython", "PYTHONUTF8": "1"}
    said = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8", env=settings)
    return ast.literal_eval(said.splitlines()[-1])


def test_the_code_so_far_leads_to_the_same_results():
    start = "import matchlab"
    cells = ["depth = 1", "depth = 9", "oops(", "depth = 1", "n = 0", "n += 1", "n += 1"]
    cells += [
        "missing",
        "\n\nn += 10\nint('x')\nn += 100",
        "%no_such_magic",
        "missing = 0",
        "missing",
    ]
    ran = ["depth = 1", "depth = 9", "depth = 1", "n = 0", "n += 1", "n += 1", "n += 10"]
    assert code_after(start, *cells) == [start, *ran, "missing = 0", "missing"]


def test_the_code_so_far_knows_of_the_last_failure_before_its_first_use():
    assert code_after("n = 1\nlate", "late = 0", "n = 1\nlate") == [
        "n = 1",
        "late = 0",
        "n = 1\nlate",
    ]


def test_an_r_notebook_is_rendered_but_not_run():
    cell = new_code_cell("x <- 1", outputs=[new_output("stream", text="[1] 1")])
    save(cell, kernelspec={"name": "ir", "display_name": "R", "language": "R"})
    result = CliRunner().invoke(app, ["render", "work.ipynb", "--run"])
    assert result.exit_code == 2 and "written in R" in result.output
    assert CliRunner().invoke(app, ["render", "work.ipynb"]).exit_code == 0


@pytest.mark.skipif(os.name != "posix", reason="Windows sends Ctrl-C to the whole console")
def test_ctrl_c_stops_the_kernel_and_writes_nothing():
    save(new_code_cell("import os, time\nos.mkdir(f'kernel{os.getpid()}')\ntime.sleep(600)"))
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from matchlab.cli import app; app(['render', 'work.ipynb', '--run'])"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as run:
        while not (started := list(Path().glob("kernel*"))) and run.poll() is None:
            time.sleep(0.1)
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=60)[1]
    assert (run.returncode, said) == (130, "Stopped.\n") and not Path("work.html").exists()
    assert not psutil.pid_exists(int(started[0].name.removeprefix("kernel")))


def sheet_of(table):
    return list(openpyxl.load_workbook(io.BytesIO(ml.excel_bytes(table))).active.values)


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        (8822383975910322601, "8822383975910322601"),
        (np.uint64(2**63), str(2**63)),
        (Decimal("12345678901234567.89"), "12345678901234567.89"),
        (Decimal("16.50"), 16.5),
        (np.float32(0.1), 0.1),
        (np.inf, "inf"),
        (np.True_, True),
        (pd.Timedelta(hours=36), dt.timedelta(hours=36)),
        (dt.timedelta(days=75), dt.timedelta(days=75)),
        (dt.timedelta(days=-1), None),
        (pd.Timestamp("2024-01-31 09:30"), dt.datetime(2024, 1, 31, 9, 30)),
        (pd.Timestamp("2024-01-31 09:30+01:00"), "2024-01-31 09:30:00+01:00"),
        (dt.date(1851, 5, 1), "1851-05-01"),
        (pd.Period("2024Q1"), "2024Q1"),
        ([1, 2], "[1, 2]"),
        ("<r>a & b</r>", "<r>a & b</r>"),
    ],
)
@pytest.mark.parametrize("dtype", [None, object])
def test_a_spreadsheet_holds_the_value_or_its_text(value, stored, dtype):
    column = pd.Series([value], dtype=dtype, name="x")
    assert sheet_of(column.to_frame()) == [("x",), (stored or str(column[0]),)]


def test_a_spreadsheet_keeps_labels_and_drops_row_numbers():
    sales = pd.DataFrame({"town": ["Lyon", "Oslo"], "year": [2023, 2024], "sold": [3, 4]})
    whole = [("town", "year", "sold"), ("Lyon", 2023, 3), ("Oslo", 2024, 4)]
    for same in [
        sales,
        sales.set_axis([7, 2]),
        sales.set_index("town"),
        sales.set_index(["town", "year"]),
    ]:
        assert sheet_of(same) == whole
    assert sheet_of(sales[["sold"]].set_axis([2023, 2024])) == [
        (None, "sold"),
        (2023, 3),
        (2024, 4),
    ]
    assert sheet_of(pd.Series([3, 3, 5]).value_counts()) == [(None, "count"), (3, 2), (5, 1)]
    assert sheet_of(pd.crosstab(sales.town, sales.year))[0] == ("town \\ year", 2023, 2024)
    assert sheet_of(sales.describe())[1] == ("count", 2, 2)
    totals = sales.groupby("town").agg({"sold": ["min", "max"]})
    assert sheet_of(totals)[:3] == [(None, "sold", "sold"), ("town", "min", "max"), ("Lyon", 3, 3)]
    with pytest.raises(ValueError, match="40,000 characters"):
        ml.excel_bytes(pd.DataFrame({"essay": ["x" * 40_000]}))
