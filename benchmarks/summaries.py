"""Put a short summary over a benchmark's tables, and fold the rest.

Each summary is read off the tables, so the two cannot disagree.
"""

import re

from measuring import markdown_table, verdict


def rows_of(table):
    """A Markdown table's rows, each as a mapping from its column's name to its cell."""
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def folded(title, text):
    # GitHub and Pandoc need the blank lines, and Python-Markdown and kramdown the attribute.
    return f'<details markdown="1">\n<summary>{title}</summary>\n\n{text}\n\n</details>'


def span(table, column):
    """The least and the greatest cell of a column, such as "4% to 108%"."""
    cells = sorted(
        (row[column] for row in rows_of(table)),
        key=lambda cell: float(re.sub(r"[,×%]", "", cell)),
    )
    return f"{cells[0]} to {cells[-1]}"


def targets_met(table):
    """How many rows meet the target in the last column, of those that have one."""
    verdicts = [cell for *_, cell in map(dict.values, rows_of(table)) if cell]
    return f"{sum(cell.endswith(verdict(True)) for cell in verdicts)} of {len(verdicts)}"


def peers(table):
    return (
        f"Against scikit-learn and SciPy, the speed-up is {span(table, 'Speed-up')}. "
        f"Targets met: {targets_met(table)}.\n\n{folded('Each comparison', table)}"
    )


def names(table):
    return (
        f"On the large input, {targets_met(table)} calls that have a peer are at least twice as "
        "fast as it. Many give an interval where the peer gives only the figure.\n\n"
        + folded("Every call, the slowest first", table)
    )


def reading(table):
    return (
        f"`read_table` takes {span(table, 'Ratio')} as long as `read_csv`, and needs "
        f"{span(table, 'Memory, in file sizes')} the file's size in memory. "
        f"Targets met: {targets_met(table)}.\n\n{folded('Each file', table)}"
    )


def watching(table):
    return (
        f"A run under `matchlab check` adds {span(table, 'Time added')} to the time that code takes, before "
        f"any replays. Targets met: {targets_met(table)}.\n\n"
        + folded("Time and memory for each piece of code", table)
    )


def record(tables):
    counts, mistakes = tables.split("\n\n")
    return f"{counts}\n\n{folded('Each table on which the audit was off', mistakes)}"


def rates(tables):
    planted, clean = (list(rows_of(table)[-1].values()) for table in tables.split("\n\n"))
    return (
        f"The audit found {planted[-1]} planted faults. It gave an alarm other than a question on "
        f"{clean[-1]} clean tables.\n\n{folded('Each kind of table', tables)}"
    )


def coverage(table):
    missed = [row for row in rows_of(table) if verdict(False) in row.values()]
    parts = [f"It is met at every size in {targets_met(table)} simulated settings."]
    if missed:
        columns = list(missed[0])[:-1]
        parts[0] += " These fall short:"
        parts.append(markdown_table(columns, [[row[name] for name in columns] for row in missed]))
    return "\n\n".join([*parts, folded("Every setting", table)])


def widths(table):
    _, ratio = rows_of(table)[0]
    return f"They are {span(table, ratio)} times as wide.\n\n{folded('Each figure', table)}"


# The sections that are not listed are short enough to stand as they are.
SUMMARIES = {
    "peers": peers,
    "names": names,
    "reading": reading,
    "watching": watching,
    "record": record,
    "rates": rates,
    "coverage": coverage,
    "cross-validation": coverage,
    "widths": widths,
}
