"""What watching adds to the time and memory of some code."""

import ast
import json
import sys
from time import process_time

from measuring import markdown_table, verdict, watched

IMPORTS = """
import numpy as np, pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.tree import DecisionTreeClassifier
"""
PREPARE = """
rng = np.random.default_rng(0)
table = pd.DataFrame(rng.normal(size=({rows}, 20))).add_prefix("x")
y = table.x0 + table.x1 * table.x2 + rng.normal(size=len(table)) > 0
X = table.to_numpy()
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
"""
SCORE = """
for model in [{models}]:
    model.fit(X_train, y_train)
    accuracy_score(y_test, model.predict(X_test))
    roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])
"""
LOOP = """
for seed in range({fits}):
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
    model = DecisionTreeClassifier(max_depth=3).fit(X_train, y_train)
    accuracy_score(y_test, model.predict(X_test))
"""
THREE = "LogisticRegression(), RandomForestClassifier(), HistGradientBoostingClassifier()"
CASES = {
    "Three models, 5,000 rows": PREPARE.format(rows=5000) + SCORE.format(models=THREE),
    "Boosted trees, a million rows": PREPARE.format(rows=10**6)
    + SCORE.format(models="HistGradientBoostingClassifier(max_iter=50)"),
    "A logistic regression, a million rows": PREPARE.format(rows=10**6)
    + SCORE.format(models="LogisticRegression()"),
    "50 small trees, each on a new split": PREPARE.format(rows=2000) + LOOP.format(fits=50),
    "250 of them": PREPARE.format(rows=2000) + LOOP.format(fits=250),
}
TARGET = 0.2


def run(name, how):
    """Print the processor's seconds for one case."""
    import matchlab.checking.values  # noqa: F401
    from matchlab.checking.code import Cell
    from matchlab.checking.replays import Probed
    from matchlab.checking.sessions import Session

    exec(IMPORTS, {})
    code, start = IMPORTS + CASES[name], process_time()
    if how == "watched":
        session = Session(variables := {})
        session.begin(1, Cell.of(code))
        exec(compile(Probed().visit(ast.parse(code)), "", "exec"), variables)
        session.end()
        session.result()
    else:
        exec(code, {})
    print(json.dumps(process_time() - start))


def watch_cost():
    rows = []
    for name in CASES:
        runs = [
            [watched([sys.executable, __file__, name, how]) for how in ("plain", "watched")]
            for _ in range(3)
        ]
        (plain, plain_peak), (ours, peak) = (
            min((json.loads(output), memory) for output, _, memory in side)
            for side in zip(*runs, strict=True)
        )
        added = ours / plain - 1
        rows.append(
            [
                name,
                f"{plain:.1f} s, {plain_peak:.2f} GiB",
                f"{ours:.1f} s, {peak:.2f} GiB",
                f"{added:.0%}",
                verdict(added <= TARGET),
            ]
        )
    return markdown_table(["Code", "Plain", "Watched", "Time added", f"Target: {TARGET:.0%}"], rows)


if __name__ == "__main__":
    run(*sys.argv[1:])
