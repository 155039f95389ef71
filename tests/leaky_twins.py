"""Code for the checker: leaks with their mended twins, sound code that tempts, and code that writes."""

import re
import textwrap

SETUP = """
import numpy as np, pandas as pd
from scipy import sparse
from sklearn.compose import *
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import *
from sklearn.feature_selection import RFE, SelectKBest, chi2, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import *
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedKFold
from sklearn.model_selection import cross_val_predict, cross_val_score, cross_validate
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier as KNN, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import *
from sklearn.tree import DecisionTreeClassifier
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(5, [1, 2, 30, 4], (160, 4)), columns=list("abcd"))
amount = X.a + X.b / 2 + rng.normal(size=160)
y, rare = (amount > 7.5).astype(int), (amount + rng.normal(0, 3, 160) > 10.5).astype(int)
words = y.map({0: "no", 1: "yes"})
gaps = X.mask(rng.random(X.shape) < 0.15)
town = pd.Series(rng.integers(40, size=160)).map("town{}".format)
noise = rng.normal(size=(160, 300))
texts = pd.Series([" ".join(f"w{k}" for k in rng.integers(400, size=12)) for _ in y])
model, tree = LogisticRegression(), DecisionTreeClassifier(random_state=0)
def split(*parts): return train_test_split(*parts, random_state=0)
"""
SCORE = "model.fit(A, a).score(B, b)"
SAMPLERS = "from imblearn import over_sampling as over, under_sampling as under, pipeline\n"
TWINS = {}


def twins(name, check, code, *, priced=True):
    """Code whose lines start with "-" if only the leaky twin has them, and "+" if only the other.

    If it is `priced`, the finding's two figures must be the last scores of the two twins.
    """
    lines = textwrap.dedent(code).replace("SCORE", SCORE).splitlines()
    leaky, sound = (
        "\n".join(re.sub(r"^[-+] ", "", line) for line in lines if not line.startswith(other))
        for other in "+-"
    )
    TWINS[name] = check, leaky, sound, priced


def step_twins(name, check, step, rows, labels="y", before=""):
    """A step that is fitted before the split, and one that is fitted after it."""
    code = f"""
        {before}
        step = {step}
        - A, B, a, b = split(step.fit_transform({rows}, {labels}), {labels})
        + A, B, a, b = split({rows}, {labels})
        + A, B = step.fit_transform(A, a), step.transform(B)
        SCORE
    """
    twins(name, check, code)


step_twins("scaler", "preprocessing", "StandardScaler()", "X")
step_twins("scaler of an array", "preprocessing", "MinMaxScaler()", "X.values", "words")
step_twins("scaler of lists", "preprocessing", "RobustScaler()", "X.values.tolist()", "list(words)")
step_twins("scaler in place", "preprocessing", "StandardScaler(copy=False)", "X.values.copy()")
step_twins("frames out", "preprocessing", "PCA(2).set_output(transform='pandas')", "X")
step_twins("sparse", "preprocessing", "MaxAbsScaler()", "sparse.csr_matrix(noise.clip(1) - 1)")
step_twins("imputer", "preprocessing", "SimpleImputer()", "gaps")
step_twins("tf-idf", "preprocessing", "TfidfVectorizer()", "texts", "words")
step_twins("counts", "preprocessing", "CountVectorizer(max_features=50)", "list(texts)")
step_twins("pipeline", "preprocessing", "make_pipeline(SimpleImputer(), PCA(2))", "gaps")
step_twins(
    "columns",
    "preprocessing",
    "make_column_transformer((StandardScaler(), list('abc')),"
    " (OneHotEncoder(handle_unknown='ignore'), ['town']))",
    "X.assign(town=town)",
)
step_twins("selector", "selection", "SelectKBest(k=8)", "noise", "words")
step_twins("eliminator", "selection", "RFE(LogisticRegression(), step=100)", "noise")
step_twins("sparse selector", "selection", "SelectKBest(chi2)", "sparse.csr_matrix(noise > 1) * 1")
step_twins(
    "regression", "selection", "SelectKBest(f_regression)", "noise", "amount", "model = Ridge()"
)
twins(
    "slices",
    "preprocessing",
    """
    - Z = StandardScaler().fit_transform(X)
    + Z = StandardScaler().fit(X[:120]).transform(X)
    accuracy_score(y[120:], KNN().fit(Z[:120], y[:120]).predict(Z[120:]))
""",
)
twins(
    "one whole frame",
    "preprocessing",
    """
    table, names = X.assign(y=words), ["a", "c"]
    - table[names] = StandardScaler().fit_transform(table[names])
    train, test = split(table)
    + scaler = StandardScaler().fit(train[names])
    + train[names], test[names] = scaler.transform(train[names]), scaler.transform(test[names])
    guess = KNN().fit(train.drop(columns="y"), train.y).predict(test.drop(columns="y"))
    f1_score(test.y, guess, pos_label="yes")
""",
)
twins(
    "imputer then scaler",
    "preprocessing",
    """
    imputer, scaler = SimpleImputer(strategy="median"), StandardScaler()
    - A, B, a, b = split(imputer.fit_transform(gaps), y)
    + A, B, a, b = split(gaps, y)
    + A, B = imputer.fit_transform(A), imputer.transform(B)
    A, B = scaler.fit_transform(A), scaler.transform(B)
    log_loss(b, model.fit(A, a).predict_proba(B))
""",
)
twins(
    "a loss",
    "selection",
    """
    step = SelectKBest(f_regression)
    - A, B, a, b = split(step.fit_transform(noise, amount), amount)
    + A, B, a, b = split(noise, amount)
    + A, B = step.fit_transform(A, a), step.transform(B)
    mean_squared_error(b, LinearRegression().fit(A, a).predict(B))
""",
)
twins(
    "a selector's names",
    "selection",
    """
    table = pd.DataFrame(noise[:, :60]).add_prefix("x")
    A, B, a, b = split(table, y)
    - best = table.columns[SelectKBest(k=5).fit(table, y).get_support()]
    + best = table.columns[SelectKBest(k=5).fit(A, a).get_support()]
    roc_auc_score(b, model.fit(A[best], a).predict_proba(B[best])[:, 1])
""",
)
twins(
    "counts then a selector",
    "selection",
    """
    A, B, a, b = split(texts, y)
    counter, step, model = CountVectorizer().fit(A), SelectKBest(chi2, k=30), MultinomialNB()
    - step.fit(counter.transform(texts), y)
    + step.fit(counter.transform(A), a)
    A, B = step.transform(counter.transform(A)), step.transform(counter.transform(B))
    SCORE
""",
)
for name, call in {
    "cross_val_score": "cross_val_score({}, {}, y, cv=3, n_jobs=2)",
    "cross_validate": "cross_validate({}, {}, y, cv=3, scoring=['neg_log_loss', 'f1'])",
    "spent folds": "cross_val_score({}, {}, y, cv=KFold(3, shuffle=True, random_state=1).split(X))",
    "groups": "cross_val_score({}, {}, words, groups=town, cv=GroupKFold(3))",
    "search": "GridSearchCV({}, {{}}, cv=3, scoring='roc_auc', n_jobs=2).fit({}, y).best_score_",
    "cross_val_predict": "accuracy_score(y, cross_val_predict({}, {}, y, cv=4))",
    "cross-predicted chances": "roc_auc_score(y, cross_val_predict({}, {}, y, cv=4,"
    " method='predict_proba')[:, 1])",
}.items():
    twins(
        name,
        "selection",
        f"""
        import joblib
        with joblib.parallel_config("sequential"):
        -     {call.format("model", "SelectKBest().fit_transform(noise, y)")}
        +     {call.format("make_pipeline(SelectKBest(), model)", "noise")}
    """,
        priced="predict" not in name,
    )
twins(
    "folds by hand",
    "selection",
    """
    step, noise = SelectKBest(k=3), noise[:, :30]
    - step.fit(noise, y)
    for train, test in StratifiedKFold(5).split(noise, y):
    +     step.fit(noise[train], y[train])
        model.fit(step.transform(noise[train]), y[train])
        accuracy_score(y[test], model.predict(step.transform(noise[test])))
""",
    priced=False,
)
twins(
    "filling in folds by hand",
    "preprocessing",
    """
    for train, test in KFold(3).split(gaps):
    -     fill = gaps.mean()
    +     fill = gaps.iloc[train].mean()
        A, B, a, b = gaps.iloc[train].fillna(fill), gaps.iloc[test].fillna(fill), y[train], y[test]
        SCORE
""",
    priced=False,
)
for name, statistic in {
    "fillna": "{0}.fillna({1}.mean())",
    "fillna of a column": "{0}.fillna(0).assign(a={0}.a.fillna({1}.a.median()))",
}.items():
    twins(
        name,
        "preprocessing",
        f"""
        gaps.mean(), gaps.a.median(), gaps.describe()
        A, B, a, b = split(gaps, y)
        - A, B, a, b = split({statistic.format("gaps", "gaps")}, y)
        + A, B = {statistic.format("A", "A")}, {statistic.format("B", "A")}
        log_loss(b, model.fit(A, a).predict_proba(B))
    """,
    )
for name, formula in {
    "standardising": "({0} - {1}.mean()) / {1}.std(ddof=0)",
    "standardising in numpy": "({0}.values - {1}.values.mean(0)) / {1}.values.std(0)",
    "min-max": "({0} - {1}.min()) / ({1}.max() - {1}.min())",
}.items():
    twins(
        name,
        "preprocessing",
        f"""
        X.max(), X.mean(), X.corr()
        - A, B, a, b = split({formula.format("X", "X")}, y)
        + A, B, a, b = split(X, y)
        + A, B = {formula.format("A", "A")}, {formula.format("B", "A")}
        log_loss(b, model.fit(A, a).predict_proba(B))
    """,
    )
twins(
    "mean labels",
    "selection",
    """
    A, B, a, b = split(X[["c"]], y)
    - means = y.groupby(town).mean()
    + means = a.groupby(town).mean()
    A, B = (side.assign(code=town.map(means).fillna(a.mean())) for side in (A, B))
    SCORE
""",
    priced=False,
)
twins(
    "correlations",
    "selection",
    """
    table = pd.DataFrame(noise[:, :60]).add_prefix("x").assign(y=y)
    table.corr()
    train, test = split(table)
    - best = table.corr().y.abs().drop("y").nlargest(5).index
    + best = train.corr().y.abs().drop("y").nlargest(5).index
    model.fit(train[best], train.y).score(test[best], test.y)
""",
)
for name, step in {"scaler": "StandardScaler()", "PCA": "PCA(3)"}.items():
    twins(
        f"{name} fitted again",
        "refit_on_test",
        f"""
        A, B, a, b = split(X, y)
        step = {step}
        A = step.fit_transform(A)
        - B = step.fit_transform(B)
        + B = step.transform(B)
        log_loss(b, model.fit(A, a).predict_proba(B))
    """,
    )
twins(
    "filled again",
    "refit_on_test",
    """
    A, B, a, b = split(gaps[["a"]], y)
    - A, B = A.fillna(A.mean()), B.fillna(B.mean())
    + A, B = A.fillna(A.mean()), B.fillna(A.mean())
    log_loss(b, model.fit(A, a).predict_proba(B))
""",
)
for sampler in ["over.SMOTE", "over.RandomOverSampler", "under.RandomUnderSampler"]:
    twins(
        sampler,
        "resampling",
        SAMPLERS
        + textwrap.dedent(f"""
        sampler, model = {sampler}(random_state=0), tree
        - A, B, a, b = split(*sampler.fit_resample(X, rare))
        + A, B, a, b = split(X, rare)
        + A, a = sampler.fit_resample(A, a)
        SCORE
    """),
        priced=False,
    )
    twins(
        f"{sampler} in folds",
        "resampling",
        SAMPLERS
        + textwrap.dedent(f"""
        sampler, folds = {sampler}(random_state=0), KFold(3, shuffle=True, random_state=0)
        - cross_val_score(tree, *sampler.fit_resample(X.values, rare), cv=folds, scoring="f1")
        + cross_val_score(pipeline.make_pipeline(sampler, tree), X.values, rare, cv=folds, scoring="f1")
    """),
    )
twins(
    "test rows resampled",
    "resampling",
    SAMPLERS
    + """
A, B, a, b = split(X, rare)
A, a = over.SMOTE(random_state=0).fit_resample(A, a)
- B, b = over.SMOTE(random_state=0, k_neighbors=2).fit_resample(B, b)
f1_score(b, model.fit(A, a).predict(B))
""",
)
twins(
    "resampled, then scaled",
    "resampling",
    SAMPLERS
    + """
sampler, scaler, model = over.RandomOverSampler(random_state=0), StandardScaler(), tree
- A, B, a, b = split(*sampler.fit_resample(X, rare))
+ A, B, a, b = split(X, rare)
+ A, a = sampler.fit_resample(A, a)
A, B = scaler.fit_transform(A), scaler.transform(B)
SCORE
""",
    priced=False,
)
twins(
    "a class drawn again",
    "resampling",
    """
    from sklearn.utils import resample
    def balanced(rows):
        few, many = rows[rows.y == 1], rows[rows.y == 0]
        return pd.concat([many, resample(few, n_samples=len(many), random_state=0)])
    - train, test = split(balanced(X.assign(y=rare)))
    + train, test = split(X.assign(y=rare))
    + train = balanced(train)
    tree.fit(train[list("abcd")], train.y).score(test[list("abcd")], test.y)
""",
    priced=False,
)
twins(
    "training rows",
    "training_score",
    """
    - classification_report(words, tree.fit(X, words).predict(X))
    + cross_val_score(tree, X, words, cv=StratifiedKFold(shuffle=True, random_state=0))
""",
)
twins(
    "fitted on everything",
    "training_score",
    """
    A, B, a, b = split(X, y)
    - tree.fit(X, y)
    + tree.fit(A, a).score(A, a)
    tree.score(B, b)
""",
    priced=False,
)
twins(
    "fitted on the test rows",
    "training_score",
    """
    A, B, a, b = split(X, y)
    model.fit(A, a).score(B, b)
    - tree.fit(B, b).score(B, b)
    + tree.fit(A, a).score(B, b)
""",
    priced=False,
)
twins(
    "tuning",
    "test_reuse",
    """
    A, B, a, b = split(noise[:, :9], y)
    + A, V, a, v = split(A, a)
    - V, v = B, b
    best = max(range(1, 12), key=lambda k: KNN(k).fit(A, a).score(V, v))
    KNN(best).fit(A, a).score(B, b)
""",
    priced=False,
)
twins(
    "tuning that keeps the fitted winner",
    "test_reuse",
    """
    A, B, a, b = split(noise[:, :9], y)
    + A, V, a, v = split(A, a)
    - V, v = B, b
    top = 0
    for k in range(1, 12):
        fitted = KNN(k).fit(A, a)
        if (found := fitted.score(V, v)) > top:
            top, best = found, fitted
    best.score(B, b)
""",
    priced=False,
)
twins(
    "tuning in a while loop",
    "test_reuse",
    """
    A, B, a, b = split(noise[:, :9], y)
    + A, V, a, v = split(A, a)
    - V, v = B, b
    k = 1
    while k < 12:
        print(KNN(k).fit(A, a).score(V, v))
        k += 1
    KNN(5).fit(A, a).score(B, b)
""",
    priced=False,
)
twins(
    "tuning, with equal parts",
    "test_reuse",
    """
    A, B, a, b = train_test_split(X, amount, test_size=0.5, random_state=0)
    + B, V, b, v = train_test_split(B, b, test_size=0.5, random_state=0)
    - V, v = B, b
    def loss(k, rows, truth):
        return mean_absolute_error(truth, KNeighborsRegressor(k).fit(A, a).predict(rows))
    loss(min(range(1, 9), key=lambda k: loss(k, V, v)), B, b)
""",
    priced=False,
)
twins(
    "a threshold",
    "test_reuse",
    """
    A, B, a, b = split(X, y)
    + A, V, a, v = split(A, a)
    - V, v = B, b
    chances = model.fit(A, a).predict_proba(V)[:, 1]
    cut = max(np.arange(0.1, 0.9, 0.1), key=lambda cut: f1_score(v, chances > cut))
    f1_score(b, model.predict_proba(B)[:, 1] > cut)
""",
    priced=False,
)
twins(
    "copies",
    "overlap",
    """
    table = pd.concat([X.assign(y=rare)] * 2)
    + table = table.drop_duplicates()
    A, B, a, b = split(table.drop(columns="y"), table.y)
    tree.fit(A, a).score(B, b)
""",
    priced=False,
)
twins(
    "copied texts",
    "overlap",
    """
    table = pd.DataFrame({"text": texts, "y": y}).sample(300, replace=True, random_state=0)
    + table = table.drop_duplicates()
    A, B, a, b = split(table.text, table.y)
    make_pipeline(CountVectorizer(), MultinomialNB()).fit(A, a).score(B, b)
""",
    priced=False,
)
twins(
    "people",
    "overlap",
    """
    import io
    visits = X.assign(y=rare)[:60].rename_axis("patient_id").reset_index()
    visits = visits.loc[visits.index.repeat(4)]
    visits[list("abcd")] += rng.normal(0, 0.01, (240, 4))
    visits = pd.read_csv(io.StringIO(visits.to_csv(index=False)))
    - folds = KFold(shuffle=True, random_state=0)
    + folds = GroupKFold().split(visits, groups=visits.patient_id)
    cross_val_score(tree, visits[list("abcd")], visits.y, cv=folds)
""",
)
twins(
    "the target's source",
    "target_in_features",
    """
    - A, B, a, b = split(X.assign(amount=amount), words)
    + A, B, a, b = split(X, words)
    tree.fit(A, a).score(B, b)
""",
)
twins(
    "the target itself",
    "target_in_features",
    """
    - A, B, a, b = split(X.assign(amount=amount).values, amount)
    + A, B, a, b = split(X.values, amount)
    mean_absolute_error(b, Ridge().fit(A, a).predict(B))
""",
)
twins(
    "an AUC",
    "auc_from_labels",
    """
    A, B, a, b = split(X, y)
    - roc_auc_score(b, model.fit(A, a).predict(B))
    + roc_auc_score(b, model.fit(A, a).predict_proba(B)[:, 1])
""",
)
twins(
    "a curve",
    "auc_from_labels",
    """
    A, B, a, b = split(X, y)
    - roc_curve(b, model.fit(A, a).predict(B))
    + roc_curve(b, model.fit(A, a).decision_function(B))
""",
)
twins(
    "a cross-predicted AUC",
    "auc_from_labels",
    """
    - roc_auc_score(y, cross_val_predict(model, X, y))
    + roc_auc_score(y, cross_val_predict(model, X, y, method="decision_function"))
""",
    priced=False,
)

step_twins(
    "xgboost",
    "selection",
    "SelectKBest()",
    "noise",
    before="import xgboost; model = xgboost.XGBClassifier(n_estimators=5)",
)
STOPPING = """
    A, B, a, b = split(X, y)
    + A, V, a, v = split(A, a)
    - V, v = B, b
"""
twins(
    "xgboost stops early",
    "test_reuse",
    STOPPING
    + """
    import xgboost as xgb
    model = xgb.XGBClassifier(n_estimators=9, early_stopping_rounds=2)
    model.fit(A, a, eval_set=[(A, a), (V, v)], verbose=False).score(B, b)
""",
    priced=False,
)
twins(
    "xgboost stops by a callback",
    "test_reuse",
    STOPPING
    + """
    import xgboost as xgb
    model = xgb.XGBClassifier(n_estimators=9, callbacks=[xgb.callback.EarlyStopping(2)])
    model.fit(A, a, eval_set=[(V, v)], verbose=False).score(B, b)
""",
    priced=False,
)
twins(
    "xgboost's own stops early",
    "test_reuse",
    STOPPING
    + """
    import xgboost as xgb
    watched = [(xgb.DMatrix(V, label=v), "watched")]
    model = xgb.train({}, xgb.DMatrix(A, a), 9, evals=watched, early_stopping_rounds=2)
    roc_auc_score(b, model.predict(xgb.DMatrix(B)))
""",
    priced=False,
)
SCALING = """
    A, B, a, b = split(X, y)
    - scaler = StandardScaler().fit(X)
    + scaler = StandardScaler().fit(A)
    A, B = scaler.transform(A), scaler.transform(B)
"""
twins(
    "an inserted column",
    "preprocessing",
    """
    - X.insert(0, "scaled", StandardScaler().fit_transform(X[["c"]])[:, 0])
    + X.insert(0, "scaled", X.c / 30)
    A, B, a, b = split(X, y)
    model.fit(A, a).score(B, b)
""",
    priced=False,
)
twins(
    "xgboost's own",
    "preprocessing",
    SCALING
    + """
    import xgboost as xgb
    model = xgb.train({"objective": "binary:logistic"}, xgb.QuantileDMatrix(A, label=a), 3)
    accuracy_score(b, model.predict(xgb.DMatrix(B)).round())
""",
    priced=False,
)
twins(
    "statsmodels",
    "preprocessing",
    SCALING
    + """
    import statsmodels.api as sm
    fitted = sm.Logit(a, sm.add_constant(A)).fit(disp=0)
    accuracy_score(b, fitted.predict(sm.add_constant(B)) > 0.5)
""",
    priced=False,
)
twins(
    "statsmodels' formulas",
    "training_score",
    """
    import statsmodels.formula.api as smf
    train, test = split(X.assign(amount=amount, u=X.d > 5))
    - test = train
    fitted = smf.ols("amount ~ a + np.abs(b) + C(u)", train).fit()
    r2_score(test.amount, fitted.predict(test))
""",
    priced=False,
)
twins(
    "a formula that names the target",
    "target_in_features",
    """
    import statsmodels.formula.api as smf
    train, test = split(X.assign(cost=amount, cost_before=X.d, cents=100 * amount))
    - fitted = smf.glm("cost ~ a + cents", train).fit()
    + fitted = smf.glm("cost ~ a + cost_before", train).fit()
    mean_squared_error(test.cost, fitted.predict(test))
""",
    priced=False,
)

twins(
    "all rows undersampled",
    "training_score",
    SAMPLERS
    + """
A, B, a, b = split(X, rare)
- A, a = under.RandomUnderSampler(random_state=0).fit_resample(X, rare)
+ A, a = under.RandomUnderSampler(random_state=0).fit_resample(A, a)
tree.fit(A, a).score(B, b)
""",
    priced=False,
)
twins(
    "a coarse table resampled",
    "resampling",
    SAMPLERS
    + """
rows, sampler = (X[["a", "b"]] > 5) * 1, over.RandomOverSampler(random_state=0)
- A, B, a, b = split(*sampler.fit_resample(rows, rare))
+ A, B, a, b = split(rows, rare)
+ A, a = sampler.fit_resample(A, a)
SCORE
""",
    priced=False,
)
twins(
    "resampled between two splits",
    "resampling",
    SAMPLERS
    + """
A, B, a, b = split(X, rare)
- A, V, a, v = split(*over.SMOTE(random_state=0).fit_resample(A, a))
+ A, V, a, v = split(A, a)
+ A, a = over.SMOTE(random_state=0).fit_resample(A, a)
tree.fit(A, a).score(V, v), tree.score(B, b)
""",
    priced=False,
)
twins(
    "scaled, then resampled",
    "preprocessing",
    SAMPLERS
    + """
- A, B, a, b = split(StandardScaler().fit_transform(X), rare)
+ A, B, a, b = split(X, rare)
+ A, B = (step := StandardScaler()).fit_transform(A), step.transform(B)
log_loss(b, model.fit(*over.SMOTE(random_state=0).fit_resample(A, a)).predict_proba(B))
""",
)
twins(
    "three parts",
    "preprocessing",
    """
    - X = PCA(2).fit_transform(X)
    A, B, a, b = split(X, y)
    A, V, a, v = split(A, a)
    + A, V, B = map(PCA(2).fit(A).transform, [A, V, B])
    log_loss(b, model.fit(A, a).predict_proba(B))
""",
)
twins(
    "texts made dense",
    "preprocessing",
    """
    counter = CountVectorizer(max_features=200)
    - A, B, a, b = split(counter.fit_transform(texts).toarray(), y)
    + A, B, a, b = split(texts, y)
    + A, B = counter.fit_transform(A).toarray(), counter.transform(B).toarray()
    log_loss(b, model.fit(A, a).predict_proba(B))
""",
)
twins(
    "texts made dense for a model that needs it",
    "preprocessing",
    """
    from sklearn.naive_bayes import GaussianNB
    counter = TfidfVectorizer()
    - A, B, a, b = split(counter.fit_transform(texts).toarray(), y)
    + A, B, a, b = split(texts, y)
    + A, B = counter.fit_transform(A).toarray(), counter.transform(B).toarray()
    GaussianNB().fit(A, a).score(B, b)
""",
)
twins(
    "a search on scaled rows",
    "preprocessing",
    """
    - A, B, a, b = split(StandardScaler().fit_transform(X), y)
    + A, B, a, b = split(X, y)
    + A, B = (step := StandardScaler()).fit_transform(A), step.transform(B)
    GridSearchCV(KNN(), {"n_neighbors": [1, 9]}, cv=2).fit(A, a).score(B, b)
""",
)
twins(
    "categories kept by pandas",
    "preprocessing",
    """
    table = X.assign(kind=pd.Categorical(rare.map({0: "u", 1: "v"})))
    A, B, a, b = split(table, y)
    - step = StandardScaler().fit(table[["a", "c"]])
    + step = StandardScaler().fit(A[["a", "c"]])
    A[["a", "c"]], B[["a", "c"]] = step.transform(A[["a", "c"]]), step.transform(B[["a", "c"]])
    coder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    log_loss(b, make_pipeline(coder, model).fit(A, a).predict_proba(B))
""",
)

twins(
    "a sampler in a pipeline",
    "preprocessing",
    SAMPLERS
    + """
model = pipeline.make_pipeline(over.SMOTE(random_state=0), model)
- A, B, a, b = split(MinMaxScaler().fit_transform(X), rare)
+ A, B, a, b = split(X, rare)
+ A, B = (step := MinMaxScaler()).fit_transform(A), step.transform(B)
log_loss(b, model.fit(A, a).predict_proba(B))
""",
)
twins(
    "gaps filled in place",
    "preprocessing",
    """
    table = gaps[["a"]].assign(c=X.c, y=y)
    - table["a"] = table["a"].fillna(table["a"].mean())
    train, test = split(table)
    + train, test = (side.fillna({"a": train.a.mean()}) for side in (train, test))
    log_loss(test.y, model.fit(train[["a", "c"]], train.y).predict_proba(test[["a", "c"]]))
""",
)
twins(
    "a target encoder",
    "selection",
    """
    coder = TargetEncoder(cv=2)
    A, B, a, b = split(town.to_frame(), amount)
    - coder.fit(town.to_frame(), amount)
    + coder.fit(A, a)
    Ridge().fit(coder.transform(A), a).score(coder.transform(B), b)
""",
    priced=False,
)
twins(
    "a search on the training score",
    "training_score",
    """
    A, B, a, b = split(X, y)
    search = GridSearchCV(tree, {"max_depth": [8, 9]}, cv=2)
    - search.fit(X, y).best_estimator_.score(B, b)
    + search.fit(A, a).best_estimator_.score(B, b)
""",
    priced=False,
)
twins(
    "a function of one's own",
    "selection",
    """
    def evaluate(rows):
        scoring = make_scorer(mean_absolute_error, greater_is_better=False)
        return cross_val_score(Ridge(), rows, amount, scoring=scoring)
    - evaluate(SelectKBest(f_regression).fit_transform(noise, amount))
    + evaluate(noise[:, :10])
""",
    priced=False,
)
twins(
    "statsmodels' own rows",
    "training_score",
    """
    import statsmodels.formula.api as smf
    train, test = split(gaps.assign(y=y, e=X.a))
    fitted = smf.logit("y ~ e + b", train).fit(disp=0)
    - accuracy_score(train.dropna(subset="b").y, fitted.predict() > 0.5)
    + accuracy_score(test.dropna().y, fitted.predict(test.dropna()) > 0.5)
""",
    priced=False,
)

for name, change in {
    "a logarithm": "np.log(np.abs({}) + 1).round(3)",
    "sixty steps": "({}" + " * 1.01" * 60 + ")",
    "an unknown function": "__import__('scipy').special.expit({})",
}.items():
    twins(
        f"a selector, then {name}",
        "selection",
        f"""
        step = SelectKBest(k=8)
        - A, B, a, b = split({change.format("step.fit_transform(noise, y)")}, y)
        + A, B, a, b = split(noise, y)
        + A, B = {change.format("step.fit_transform(A, a)")}, {change.format("step.transform(B)")}
        SCORE
    """,
    )
for name, ranking in {
    "corrwith": "{0}.corrwith({1})",
    "p-values": "-pd.Series(f_regression({0}, {1})[1], table.columns)",
    "coefficients": "pd.Series(Ridge().fit({0}, {1}).coef_, table.columns)",
    "importances": "pd.Series(tree.fit({0}, {1}).feature_importances_, table.columns)",
}.items():
    twins(
        name,
        "selection",
        f"""
        table = pd.DataFrame(noise[:, :60]).add_prefix("x")
        A, B, a, b = split(table, y)
        - merit = {ranking.format("table", "y")}
        + merit = {ranking.format("A", "a")}
        best = [name for name in table.columns if merit[name] > merit.median()]
        model.fit(A[best], a).score(B[best], b)
    """,
    )
twins(
    "gaps filled by class",
    "target_in_features",
    """
    table = gaps.assign(label=rng.integers(2, size=160))
    - table.loc[(table.label == 1) & table.a.isna(), "a"] = 9
    A, B, a, b = split(table.drop(columns="label").fillna(0), table.label)
    SCORE
""",
    priced=False,
)
twins(
    "a model's name used twice",
    "auc_from_labels",
    """
    A, B, a, b = split(X, y)
    - guess = model.fit(A, a).predict(B)
    + guess = model.fit(A, a).predict_proba(B)[:, 1]
    model = tree.fit(A, a)
    roc_auc_score(b, guess)
""",
)
twins(
    "the best seed",
    "test_reuse",
    """
    def tried(seed):
        A, B, a, b = train_test_split(X, y, random_state=seed)
        return SCORE
    - max(tried(seed) for seed in range(9))
    + np.mean([tried(seed) for seed in range(9)])
""",
    priced=False,
)
twins(
    "a classifier of one's own",
    "training_score",
    """
    class Nearest:
        def fit(self, rows, labels):
            self.rows, self.labels = np.array(rows), np.array(labels)
            return self
        def predict(self, rows):
            return self.labels[[np.abs(self.rows - row).sum(1).argmin() for row in np.array(rows)]]
    A, B, a, b = split(X, y)
    - accuracy_score(a, Nearest().fit(A, a).predict(A))
    + accuracy_score(b, Nearest().fit(A, a).predict(B))
""",
    priced=False,
)
twins(
    "a scaler of one's own",
    "preprocessing",
    """
    class Centre:
        def fit(self, rows):
            self.mean = rows.mean()
            return self
        def transform(self, rows):
            return rows - self.mean
    A, B, a, b = split(X, y)
    - step = Centre().fit(X)
    + step = Centre().fit(A)
    model.fit(step.transform(A), a).score(step.transform(B), b)
""",
)
twins(
    "the label inside a PCA",
    "target_in_features",
    """
    table = X.assign(y=rare)
    train, test = split(table)
    - parts = PCA(3).fit(train).transform(table)
    + parts = PCA(3).fit(train.drop(columns="y")).transform(table.drop(columns="y"))
    A, B, a, b = split(parts, table.y)
    SCORE
""",
    priced=False,
)
twins(
    "lags",
    "time_order",
    """
    walk = amount.cumsum()
    lags = pd.DataFrame({"yesterday": walk.shift(1), "before": walk.shift(2)}).fillna(0)
    - A, B, a, b = train_test_split(lags, walk, random_state=0)
    + A, B, a, b = train_test_split(lags, walk, shuffle=False)
    KNeighborsRegressor().fit(A, a).score(B, b)
""",
)
twins(
    "a dated walk",
    "time_order",
    """
    days = pd.DataFrame(noise[:, :3].cumsum(axis=0), columns=list("abc"))
    days["when"] = pd.date_range("2020-01-01", periods=160)
    - A, B, a, b = train_test_split(days[["a", "b"]], days.c, random_state=0)
    + A, B, a, b = train_test_split(days[["a", "b"]], days.c, shuffle=False)
    KNeighborsRegressor().fit(A, a).score(B, b)
""",
)
for name, change in {
    "capped targets": "table['t'] = table['t'].clip(*table['t'].quantile([0.1, 0.9]))",
    "dropped outliers": "table = table[(table.t - table.t.mean()).abs() < table.t.std()]",
}.items():
    twins(
        name,
        "altered_test",
        f"""
        table = X.assign(t=amount)
        - {change}
        A, B, a, b = split(table[["c", "d"]], table.t)
        mean_squared_error(b, Ridge().fit(A, a).predict(B))
    """,
    )
twins(
    "the prediction first",
    "swapped_arguments",
    """
    A, B, a, b = split(X, amount)
    guess = Ridge().fit(A, a).predict(B)
    mean_squared_error(guess, b)
    - r2_score(guess, b)
    + r2_score(b, guess)
""",
)

SOUND = {
    "looking at everything first": """
        for step in [StandardScaler(), PCA(2), SelectKBest(k=2), MinMaxScaler()]:
            step.fit_transform(X, y)
        X.assign(y=y).corr(), X.mean(), X.std(), X.max(), X.sample(50)
        A, B, a, b = split(X, y)
        SCORE
    """,
    "a selector that was only looked at": """
        SelectKBest(k=4).fit(X, y), RFE(model, n_features_to_select=2).fit(X, y)
        cross_val_score(model, X, y)
    """,
    "coarse columns": """
        rows = (X > 5).assign(e=X.a.round().astype(str))
        A, B, a, b = split(OneHotEncoder().fit_transform(rows), y)
        tree.fit(A, a).score(B, b)
    """,
    "coarse columns, scaled": """
        A, B, a, b = split((X[["a", "b"]] > 5) * 1, y)
        scaler = StandardScaler()
        A, B = scaler.fit_transform(A), scaler.transform(B)
        model.fit(A, a).score(A, a), SCORE
    """,
    "coarse columns, sampled": SAMPLERS
    + """
A, B, a, b = split((X[["a", "b"]] > 5) * 1, rare)
for sampler in [over.RandomOverSampler(), under.RandomUnderSampler(), over.SMOTE()]:
    tree.fit(*sampler.fit_resample(A, a)).score(B, b)
    """,
    "a baseline beside a sampler": SAMPLERS
    + """
for sampler in [over.SMOTE(), over.RandomOverSampler(), under.RandomUnderSampler()]:
    sampler.fit_resample(X, rare)
A, B, a, b = split(X, rare)
SCORE, cross_val_score(model, X, rare)
    """,
    "halves of a coarse table": """
        A, B, a, b = train_test_split((X[["a", "b"]] > 5) * 1, y, test_size=0.5, random_state=0)
        A, B = (step := MinMaxScaler((-1, 1))).fit_transform(A), step.transform(B)
        SCORE
    """,
    "a coarse table, sliced": """
        rows = (X[["a", "b"]] > 5) * 1
        rows = StandardScaler().fit(rows[:120]).transform(rows)
        model.fit(rows[:120], y[:120]).score(rows[120:], y[120:])
    """,
    "a coarse selection": """
        A, B, a, b = split(noise[:, :20] > 0, y)
        step = SelectKBest(k=2).fit(A, a)
        model.fit(step.transform(A), a).score(step.transform(B), b)
    """,
    "two ways to prepare": """
        A, B, a, b = split(X, y)
        for step in [StandardScaler(), MinMaxScaler(), PCA(2)]:
            model.fit(step.fit_transform(A), a).score(step.transform(B), b)
    """,
    "a model scored by hand": """
        A, B, a, b = split(X, words)
        (model.fit(A, a).predict(B) == b).mean()
    """,
    "coarse columns, filled": """
        table = gaps.round(-1)
        table.median(), table.a.mode(), table.b.median()
        A, B, a, b = split(table, y)
        for name in table:
            A[name], B[name] = (side[name].fillna(A[name].median()) for side in (A, B))
        SCORE
    """,
    "filled by a constant": """
        table = gaps.round()
        table.median(), table.mean()
        A, B, a, b = split(table.fillna(-1), y)
        SCORE
    """,
    "drawn again, in the training rows": """
        A, B, a, b = split(X, y)
        again = A.sample(300, replace=True, random_state=0)
        tree.fit(again, a[again.index]).score(B, b)
    """,
    "a whole pipeline": """
        table = gaps.assign(town=town)
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        coder = OneHotEncoder(handle_unknown="ignore")
        steps = make_column_transformer((numbers, list("abcd")), (coder, ["town"]))
        A, B, a, b = split(table, words)
        settings = {"logisticregression__C": [0.01, 0.1, 1, 10, 100]}
        search = GridSearchCV(make_pipeline(steps, model), settings, cv=2).fit(A, a)
        classification_report(b, search.predict(B)), search.best_estimator_.score(B, b)
        roc_auc_score(b, search.predict_proba(B)[:, 1])
    """,
    "a training score beside the search's": """
        search = GridSearchCV(tree, {"max_depth": [2, 3]}).fit(X, y)
        search.best_score_, search.score(X, y)
    """,
    "scaled on the training rows, which are then cross-validated": """
        A, B, a, b = split(X, y)
        A, B = (step := StandardScaler()).fit_transform(A), step.transform(B)
        cross_val_score(model, A, a), SCORE
    """,
    "a mean of each row": """
        A, B, a, b = split(X.assign(usual=X.mean(axis=1)), y)
        SCORE
    """,
    "each row scaled by itself": """
        rows = np.array([(row - row.mean()) / row.std() for row in X.values])
        cross_val_score(model, rows + X.apply(lambda row: row / row.max(), axis=1), y)
    """,
    "a slice from a function": """
        def first_half(rows):
            return slice(0, len(rows) // 2)
        A, B, a, b = split(X, y)
        model.fit(A.iloc[first_half(A)], a[first_half(A)]).score(B, b)
    """,
    "the range over some seeds": """
        splits = [train_test_split(X, y, random_state=seed) for seed in range(6)]
        scores = [model.fit(A, a).score(B, b) for A, B, a, b in splits]
        min(scores), max(scores)
    """,
    "a name used twice": """
        rows = StandardScaler().fit_transform(X)
        rows = X
        cross_val_score(model, rows, y)
    """,
    "a forecast for the same stores": """
        sales = X.assign(store_id=np.arange(160) % 20, week=np.arange(160) // 20)
        sales["sold"] = sales.store_id % 7 + rng.normal(size=160)
        past, later = sales[sales.week < 6], sales[sales.week >= 6]
        Ridge().fit(past[["a", "b"]], past.sold).score(later[["a", "b"]], later.sold)
    """,
    "strangers who look alike": """
        plain = np.arange(160) < 60
        rows = X.mask(np.tile(plain[:, None], 4), 0).assign(age=rng.integers(9, size=160))
        cross_val_score(tree, rows, rng.integers(2, size=160))
    """,
    "a target encoder": """
        A, B, a, b = split(town.to_frame(), y)
        coder = TargetEncoder()
        A, B = coder.fit_transform(A, a), coder.transform(B)
        SCORE
    """,
    "tuning by folds, then a test": """
        A, B, a, b = split(X, y)
        k = max(range(1, 7), key=lambda k: cross_val_score(KNN(k), A, a, cv=2).mean())
        KNN(k).fit(A, a).score(B, b)
    """,
    "fitted on everything at the end": """
        A, B, a, b = split(X, y)
        SCORE
        model.fit(X, y).score(X, y), model.predict(X[:40] + 1)
    """,
    "repeated splits": """
        for seed in range(6):
            A, B, a, b = train_test_split(X, y, random_state=seed, stratify=y)
            scaler = StandardScaler().fit(A)
            A, B = scaler.transform(A), scaler.transform(B)
            SCORE
    """,
    "folds with equal labels": """
        import statsmodels.api as sm
        X, y = X.values[:150], np.arange(150) // 75
        for seed, (train, test) in enumerate(StratifiedKFold(5).split(X, y)):
            fitted = sm.Logit(y[train], X[train]).fit(disp=0)
            roc_auc_score(y[test], fitted.predict(X[test]))
    """,
    "one model, asked five times": """
        import statsmodels.api as sm
        A, B, a, b = split(X, amount)
        fitted = sm.OLS(a, A).fit()
        [r2_score(b, fitted.predict(B)) for _ in range(5)]
    """,
    "a scaled target": """
        A, B, a, b = split(X, amount.to_frame())
        scaler = StandardScaler().fit(a)
        guess = Ridge().fit(A, scaler.transform(a)).predict(B)
        mean_squared_error(b, scaler.inverse_transform(guess.reshape(-1, 1)))
    """,
    "a logarithm of the target": """
        A, B, a, b = split(X, amount)
        mean_squared_error(b, np.exp(Ridge().fit(A, np.log(a)).predict(B)))
    """,
    "several targets": """
        A, B, a, b = split(X[["a", "b"]], X[["c", "d"]])
        r2_score(b, Ridge().fit(A, a).predict(B))
    """,
    "three classes": """
        A, B, a, b = split(X, pd.qcut(amount, 3, labels=["low", "middle", "high"]))
        roc_auc_score(b, model.fit(A, a).predict_proba(B), multi_class="ovr")
        confusion_matrix(b, model.predict(B))
    """,
    "weights": """
        A, B, a, b = split(X, y)
        model.fit(A, a, sample_weight=a + 1).score(B, b, sample_weight=b + 1)
        accuracy_score(b, model.predict(B), sample_weight=b + 1)
    """,
    "polars": """
        import polars as pl
        A, B, a, b = split(pl.DataFrame(X.to_dict("list")), pl.Series(y.values))
        scaler = StandardScaler().set_output(transform="polars")
        A, B = scaler.fit_transform(A), scaler.transform(B)
        SCORE
    """,
    "texts of many lengths, as lists": """
        A, B, a, b = split([text.split()[: k % 9 + 1] for k, text in enumerate(texts)], y)
        A, B = ([" ".join(one) for one in side] for side in (A, B))
        make_pipeline(TfidfVectorizer(), model).fit(A, a).score(B, b)
    """,
    "clusters as a column": """
        from sklearn.cluster import KMeans
        A, B, a, b = split(X, y)
        clusters = KMeans(3, random_state=0).fit(A, a)
        A, B = A.assign(k=clusters.predict(A)), B.assign(k=clusters.predict(B))
        SCORE
    """,
    "xgboost only watches": """
        import xgboost as xgb
        A, B, a, b = split(X, y)
        xgb.XGBClassifier(n_estimators=3).fit(A, a, eval_set=[(B, b)], verbose=0).score(B, b)
    """,
}


WRITERS = """
from imblearn import FunctionSampler
from sklearn.feature_selection import f_classif
def logged(act):
    def acting(*args, **options):
        with open(LOG, "a") as log:
            print("called", file=log)
        return act(*args, **options)
    return acting
class Scaler(StandardScaler):
    def __init__(self):
        logged(super().__init__)()
    fit = logged(StandardScaler.fit)
class Model(LogisticRegression):
    def __init__(self):
        logged(super().__init__)()
    fit, predict = logged(LogisticRegression.fit), logged(LogisticRegression.predict)
class Folds(KFold):
    split = logged(KFold.split)
scaled = StandardScaler().fit_transform(X)
A, B, a, b = split(X, y)
"""
WRITING = {
    "a step": "cross_val_score(model, Scaler().fit_transform(X), y)",
    "a selector": "rows = SelectKBest(logged(f_classif)).fit_transform(noise, y)\n"
    "cross_val_score(model, rows, y)",
    "a function": "rows = FunctionTransformer(logged(np.tanh)).fit_transform(scaled)\n"
    "cross_val_score(model, rows, y)",
    "a sampler": "sampler = FunctionSampler(func=logged(lambda X, y: (X[:99], y[:99])))\n"
    "cross_val_score(model, *sampler.fit_resample(X, y))",
    "a model": "cross_val_score(Model(), scaled, y)",
    "a model on its own rows": "make_pipeline(Model()).fit(X, y).score(X, y)",
    "a model's labels": "own = make_pipeline(Model()).fit(A, a)\n"
    "own.score(B, b), roc_auc_score(b, own.predict(B))",
    "a leaked label": "cross_val_score(make_pipeline(Scaler(), model), X.assign(z=y), y)",
    "a scorer": "cross_val_score(model, scaled, y, scoring=make_scorer(logged(f1_score)))",
    "a search's scorer": "A, B, a, b = split(scaled, y)\n"
    "GridSearchCV(model, {}, scoring=logged(get_scorer('f1'))).fit(A, a).score(B, b)",
    "a splitter": "cross_val_score(model, scaled, y, cv=Folds())",
    "a cache": "make_pipeline(PCA(2), model, memory='cache').fit(X, y).score(X, y)",
    "a checkpoint": "import xgboost\nsaving = xgboost.callback.TrainingCheckPoint('.', interval=1)\n"
    "boosted = xgboost.XGBClassifier(n_estimators=3, callbacks=[saving])\n"
    "boosted.fit(X, y).score(X, y)",
}
