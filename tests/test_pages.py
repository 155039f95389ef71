"""A study's pages, the index, alt text, and the README's table and figure."""

import base64
import io
import re
import warnings
from dataclasses import replace
from pathlib import Path

import pypdf
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from result_tables import drifted, headline_cells, markdown_table

import matchlab as ml
from matchlab.claims.ledger import Claim, draw_claim
from matchlab.course import reproducing
from matchlab.course.catalogue import STUDIES, Study
from matchlab.course.reproducing import Run, save_run, study_pages
from matchlab.plots.theme import describe_figure
from matchlab.rendering.kernels import read_notebook, run_notebook
from matchlab.rendering.markup import Formula
from matchlab.rendering.outputs import notebook_tree
from matchlab.rendering.pages import html_page

markdown = new_markdown_cell
Image.new("RGB", (40, 20), "red").save(_png := io.BytesIO(), "PNG")
PNG = base64.b64encode(_png.getvalue()).decode()


def pages_of(**notebooks):
    pages = study_pages("demo", notebooks, {stem: f"{stem}.simulated.html" for stem in notebooks})
    return [BeautifulSoup(page, "html5lib") for page in pages.values()]


def page_of(*cells):
    return pages_of(only=new_notebook(cells=list(cells)))[0]


def words(tag):
    return " ".join(tag.get_text(" ").split())


def alts(page):
    return [picture["alt"] for picture in page.select(".picture img")]


# Alt text

DRAW = "plt.bar(['Lyon', 'Oslo'], [14, 16]); plt.title('Oslo gives more'); plt.ylabel('gift');"


def test_a_shown_figure_is_described_and_its_picture_is_unchanged(tmp_path):
    sources = [
        "import matplotlib.pyplot as plt, matchlab as ml; ml.use_theme()",
        DRAW,
        f"#| fig-alt: Two bars\n{DRAW}",
        f"{DRAW} display(plt.gcf(), metadata={{'alt': 'Mine'}}); plt.close()",
        f"%config InlineBackend.figure_formats = ['retina']\n{DRAW}",
        "%config InlineBackend.figure_formats = ['png']\n"
        f"get_ipython().display_formatter.mimebundle_formatter.pop(plt.Figure)\n{DRAW}",
    ]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    ran, failure = run_notebook(notebook, "figures", tmp_path)
    described = "Oslo gives more. Bars. Across: Lyon, Oslo. Up: gift (0 to 16)."
    assert failure is None
    assert alts(page_of(*ran.cells)) == [described, "Two bars", "Mine", described, ""]
    assert ran.cells[1].outputs[0].data == ran.cells[-1].outputs[0].data


@pytest.mark.parametrize(
    ("source", "of_cell", "of_picture", "expected"),
    [
        ("", {}, {}, "generated"),
        ("", {}, {"alt": "given"}, "given"),
        ("", {"alt": "of the cell"}, {}, "of the cell"),
        ('#| fig-alt: "A: <b>"\n', {"alt": "of the cell"}, {"alt": "given"}, "A: <b>"),
        ("#| fig-alt: |\n#|   Two\n#|   lines\n#| echo: true\n", {}, {}, "Two lines"),
    ],
)
def test_the_authors_alt_text_wins(source, of_cell, of_picture, expected):
    metadata = {"alt": "generated", "image/png": of_picture}
    shown = new_output("display_data", {"image/png": PNG}, metadata=metadata)
    assert alts(page_of(new_code_cell(f"{source}x", metadata=of_cell, outputs=[shown]))) == [
        expected
    ]


def test_panels_units_and_a_shared_legend_are_described():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    left.plot([0, 2000], [0.1, 0.7], label="ours")
    left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.set(title="Rate", xlabel=r"cost in \$")
    right.pie([1, 2], labels=["yes", "no"])
    figure.suptitle("Does it pay?")
    figure.legend(handles=left.lines)
    assert describe_figure(figure) == (
        "Does it pay? Panel 1: Rate. Lines. Across: cost in $ (0 to 2,000). Up: 10% to 70%. "
        "Panel 2. Shapes. Labels: yes, no. Legend: ours."
    )


def test_a_figure_that_cannot_be_described_keeps_its_title_and_raises_nothing():
    figure = Figure()
    figure.suptitle("Gifts")
    figure.subplots().plot([1, 2])
    figure.axes[0].xaxis.set_major_formatter(FuncFormatter(lambda *_: 1 / 0))
    assert describe_figure(figure) == "Gifts." and describe_figure(Figure()) == ""


def test_a_documents_figure_has_alt_text():
    ax = Figure().subplots()
    ax.set_title("Oslo gives more")
    (document := ml.Document("Gifts")).figure(ax, "Mean gift")
    pdf = pypdf.PdfReader(io.BytesIO(document.to_pdf()))
    objects = [pdf.get_object(number) for number in range(1, pdf.trailer["/Size"])]
    (alt,) = [part["/Alt"] for part in objects if isinstance(part, dict) and "/Alt" in part]
    assert "Mean gift" in alt and "Oslo gives more" in alt


# A study's page


def exercise(*check_outputs):
    code = "```python\nmean = 60 / 3  # in $, not $k\n```"
    return [
        markdown("<!-- instruction -->\n## Exercises\n\nReplace each blank."),
        markdown("### Exercise 1: The mean\nSet `mean`."),
        markdown("<details><summary>Hint</summary>\n\nUse $\\sum x / n$.\n\n</details>"),
        new_code_cell("mean = ..."),
        new_code_cell("checks.mean_gift(mean)", outputs=list(check_outputs)),
        markdown(
            f"<details><summary>Solution</summary>\n\n{code}\n\n**A slip.**\n\n{code}\n\n</details>"
        ),
    ]


def test_an_exercise_is_its_question_and_two_closed_folds():
    cells = exercise(new_output("stream", text="Not answered yet"))
    page = page_of(*cells)
    hint, solution = page.select("section details:not([open])")
    assert hint.img["alt"] == r"\sum x / n" and solution.strong.text == "A slip."
    assert [code.text.strip() for code in solution("pre")] == ["mean = 60 / 3  # in $, not $k"] * 2
    assert page.text.count("matchlab copy demo") == 1 and "Set mean." in page.text
    assert not any(
        noise in page.text for noise in ["= ...", "checks.", "Not answered", "instruct", "Replace"]
    )
    assert not cells[3].metadata and cells[1].source.startswith("###")  # the notebook is kept too


def test_a_check_that_stopped_the_run_is_shown():
    page = page_of(*exercise(new_output("error", ename="NameError", evalue="gifts", traceback=[])))
    assert "checks.mean_gift(mean)" in page.text and "NameError: gifts" in page.text


def test_a_misshapen_exercise_costs_no_page():
    assert "mean = ..." in page_of(*exercise()[:4]).text


def test_a_findings_prompt_is_not_shown():
    page = page_of(markdown("<!-- finding: Is it in $ or in `k`? -->\nIt **earns** $x^2$ or \\$2."))
    assert words(page.section) == "It earns or $2." and page.section.img["alt"] == "x^2"


def test_the_parts_link_to_each_other_and_no_link_is_dead():
    links = "[on](two.ipynb#Limits) [code](../../api/x.ipynb) [web](https://example.org)"
    first, second = pages_of(
        one=new_notebook(cells=[markdown(f"# First & best\n{links}")]),
        two=new_notebook(cells=[new_code_cell("# Not a title"), markdown("# Second\n## Limits")]),
    )
    targets = [link["href"] for link in first.section("a")]
    assert targets == ["two.simulated.html#Limits", "https://example.org"] and "code" in words(
        first.section
    )
    assert words(first.find(rel="next")) == "Next: Second" and not first.find(rel="prev")
    assert words(second.find(rel="prev")) == "Previous: First & best" and not second.find(
        rel="next"
    )
    assert second.find(rel="prev")["href"] == "one.simulated.html"


def test_the_switch_hides_the_cells_code_and_not_outputs_or_solutions():
    printing = new_code_cell("print(42)", outputs=[new_output("stream", text="42")])
    page = page_of(new_code_cell("import os"), printing, *exercise())
    (rule,) = re.findall(r"(.*#hide-code.*) \{ display: none; \}", page.style.string)
    assert not page.select(rule)
    page.find(id="hide-code")["checked"] = ""
    assert [words(tag) for tag in page.select(rule)] == [
        "Show the imports import os",
        "print ( 42 )",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Embedding:   0%|          | 0/8 [00:00<?, ?it/s]",
        "model.onnx: 0.00B [00:00, ?B/s]",
        "HBox(children=(FloatProgress(value=0.0, max=8.0), HTML(value='')))",
    ],
)
def test_a_widgets_progress_bar_leaves_nothing(text):
    data = {"application/vnd.jupyter.widget-view+json": {"model_id": "1"}, "text/plain": text}
    wiped = new_output("stream", name="stderr", text=" 0%|  |\r       \r")
    page = page_of(new_code_cell("", outputs=[new_output("display_data", data), wiped]))
    assert not page.select("section, script")


def test_a_ledger_becomes_cards_on_a_phone_and_a_table_of_numbers_does_not():
    ledger = ml.Ledger("demo", "real")
    figures = {"reported": 0.9, "reproduced": 0.7, "tolerance": 0.01}
    ledger.record("auc", "AUC of the forest on the last season", "auc", **figures)
    shown = new_code_cell(
        "ledger", outputs=[new_output("display_data", ledger._repr_mimebundle_())]
    )
    (cards,) = page_of(shown, markdown("a|b|c|d\n-|-|-|-\n1|2|3|4")).select("table.cards")
    labelled = {cell["data-label"]: cell.text for cell in cards("td")}
    assert (labelled["Claimed"], labelled["Verdict"]) == ("0.900", "not reproduced")


def test_a_hand_in_stays_plain():
    cells = [markdown("# Gifts\n## Data"), new_code_cell("import os")]
    page = BeautifulSoup(html_page(notebook_tree(new_notebook(cells=cells)), "Gifts"), "html5lib")
    assert words(page.main) == "Gifts Data import os" and not page.select("nav, input, details")


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_the_stored_studies_make_whole_pages(study):
    with warnings.catch_warnings(action="error", category=UserWarning):  # of anything not shown
        notebooks = {path.stem: read_notebook(path) for path in study.notebooks}
        pages = study_pages("demo", notebooks, {stem: f"{stem}.html" for stem in notebooks})
    for page in pages.values():
        anchors, places = re.findall('<a href="#([^"]*)"', page), re.findall(' id="([^"]*)"', page)
        assert anchors and all(places.count(anchor) == 1 for anchor in anchors)
        assert '<details class="imports"' in page and "<script" not in page


# The PDF


def test_a_link_within_a_pdf_leads_to_its_heading():
    document = ml.Document("Gifts")
    document.text("See [the end](#Caf%C3%A9-limits), not [this](#missing).")
    document.text("Words.\n\n" * 60 + "## Café limits")
    pdf = pypdf.PdfReader(io.BytesIO(document.to_pdf()))
    (link,) = (note.get_object() for note in pdf.pages[0]["/Annots"])
    target = pdf.get_page_number(link["/Dest"][0].get_object())
    assert target > 0 and "Café limits" in pdf.pages[target].extract_text()


def test_a_long_formula_is_broken_into_lines_and_never_cut_off():
    def width(latex):
        return float(re.findall(r"[\d.]+", Formula(latex, display=True).drawn()["style"])[0])

    terms = " + ".join(f"a_{{{n}}} x_{{{n}}}" for n in range(30))
    assert 30 < width(f"y = {terms}") < 43 and width(rf"y = \frac{{{terms}}}{{2}}") > 80


# The index

CLAIM = Claim("demo", "auc", "AUC", "auc", "real", 0.9, 0.02, 0.89, 0.6, 0.55, 0.65, 0.5)
RANGED = replace(CLAIM, reported=0.8, reported_to=1, reproduced=0.75, reproduced_to=0.85)


@pytest.fixture
def index_of(tmp_path, monkeypatch):
    study = Study("demo", "Demo", "?", "", (), ("auc",), finding="The quiz beats a coin.")
    monkeypatch.setattr(reproducing, "STUDIES", [study])

    def write(*claims, **more):
        save_run(Run("demo", "2026-02-02 09:00", 1.5, list(claims), **more), tmp_path)
        return BeautifulSoup(reproducing.write_overview(tmp_path)[1].read_bytes(), "html5lib")

    return write


def test_every_verdict_is_explained_and_counted(index_of):
    changes = {
        "inflated": {},
        "holds": {"high": 0.95},
        "no skill": {"high": 0.95, "low": 0.4},
        "reproduced": {"honest": None, "low": None, "high": None},
        "not reproduced": {"reproduced": 0.5},
        "not checked": {"source": "own"},
        "new": {"reported": None},
    }
    page = index_of(CLAIM, *(replace(CLAIM, claim=key, **changes[key]) for key in changes))
    tally = {card.span.text: int(card.b.text) for card in page.select(".tally div:has(p)")}
    assert tally == dict.fromkeys(changes, 1) | {"inflated": 2}
    assert [badge.text for badge in page.select("td .badge")] == ["inflated", *changes]
    assert not page.select("details .badge")


def test_the_index_has_contents_and_puts_the_headline_first(index_of):
    page = index_of(replace(CLAIM, claim="other"), CLAIM)
    headings = [f"#{heading['id']}" for heading in page("h2")]
    assert [link["href"] for link in page.select("nav details a")] == ["#", *headings]
    assert [row["id"] for row in page.select("tbody tr")] == ["demo-auc", "demo-other"]


def test_ranges_are_written_and_drawn_as_ranges(index_of):
    row = index_of(RANGED).tbody.tr
    assert (
        words(row) == "AUC inflated 0.800 to 1.000 0.750 to 0.850 0.02 0.600 (0.550 to 0.650) 0.500"
    )
    assert row.select_one(".range")["d"].startswith("M60.0 3H100.0")  # on a line from 0.5 to 1
    assert not index_of(CLAIM).select(".range")


@pytest.mark.parametrize("source", ["stand-in", "own", "simulated"])
def test_nothing_of_ours_stands_beside_an_unchecked_claim(index_of, source):
    unchecked = replace(CLAIM, source=source)
    other, ours = index_of(unchecked, replace(unchecked, reported=None)).select("tbody tr")
    assert words(other) == "AUC not checked 0.900" and not other.svg
    assert words(ours).startswith(f"AUC {source} data new") and "0.600" in ours.text and ours.svg


@pytest.mark.parametrize(
    ("sources", "caveat"),
    [
        (["real", "stand-in"], ""),
        (["simulated"], " That is not a result of this run, which used simulated data."),
        (["own"], " That is not a result of this run, which used your own data."),
        (["stand-in", "own"], " It does not rest on the rows below that use your own data."),
        ([], " That is not a result of this run, which has none."),
    ],
)
def test_the_finding_is_never_passed_off_as_that_of_another_run(index_of, sources, caveat):
    page = index_of(*(replace(CLAIM, source=source) for source in sources))
    finding = words(page.select_one(".finding"))
    assert finding == f"What we found on real data. The quiz beats a coin.{caveat}"


def test_the_index_links_to_pages_by_their_titles(index_of, tmp_path):
    page = html_page(notebook_tree(new_notebook()), "Gifts & costs")
    ml.OutputFolder(Path(tmp_path, "demo")).write("1.html", page)
    links = index_of(CLAIM, files=["1.html", "gone.html"]).select(".parts a")
    assert {link["href"]: link.text for link in links} == {
        "demo/1.html": "Gifts & costs",
        "demo/gone.html": "gone.html",
    }


# The README


@pytest.mark.parametrize(
    ("claim", "cells"),
    [
        (RANGED, ["0.800 to 1.000", "0.600 (0.550 to 0.650)", "0.500", "inflated"]),
        (
            replace(CLAIM, source="stand-in"),
            ["0.900", "needs the report's data", "", "not checked"],
        ),
        (
            replace(CLAIM, source="stand-in", reported=None),
            ["no claim", "0.600 (0.550 to 0.650)", "0.500", "new, on stand-in data"],
        ),
    ],
)
def test_a_headline_row(claim, cells):
    assert headline_cells(claim) == ["AUC", *cells]


def test_prices_and_bars_stay_text_in_a_table():
    assert markdown_table(["a"], [["$2 | \\$3"]]).endswith(r"| \$2 \| \$3 |")


def test_drift_covers_both_ends_of_a_range():
    assert drifted(RANGED, replace(RANGED, reproduced_to=0.86)) == []
    assert drifted(RANGED, replace(RANGED, reproduced_to=0.95)) == ["reproduced_to"]
    assert drifted(RANGED, replace(RANGED, reported_to=0.999)) == ["reported_to"]
    assert drifted(CLAIM, replace(CLAIM, reproduced_to=0.891)) == []
    assert drifted(CLAIM, replace(CLAIM, reproduced_to=0.99)) == ["reproduced_to"]


def test_a_claim_is_drawn_as_a_range_and_with_no_test_on_other_data():
    draw_claim(ax := Figure().subplots(), RANGED, "AUC")
    assert [0.8, 1] in [list(line.get_xdata()) for line in ax.lines if line.get_linestyle() == "-"]
    draw_claim(ax := Figure().subplots(), replace(RANGED, source="stand-in"), "AUC")
    assert [line.get_label() for line in ax.lines] == ["claimed"]
