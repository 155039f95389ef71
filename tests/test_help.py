"""`help()` on a public name gives each of its parameters, and an example that runs."""

import doctest
import inspect
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import matchlab as ml


@pytest.mark.parametrize("name", ml.__all__)
def test_each_parameter_is_explained(name):
    thing = getattr(ml, name)
    if not (inspect.isclass(thing) and issubclass(thing, Exception)):
        for parameter in inspect.signature(thing).parameters:
            listed = rf"^ +(\w+, )*\*{{0,2}}{parameter}(, \w+)*: \S"
            assert re.search(listed, inspect.getdoc(thing), re.MULTILINE), parameter
    methods = inspect.getmembers(thing, inspect.isfunction) if inspect.isclass(thing) else []
    assert [name for name, method in methods if name[0] != "_" and not inspect.getdoc(method)] == []


@pytest.mark.parametrize("name", ml.__all__)
def test_the_example_runs_and_shows_what_it_says(name, empty_data, monkeypatch):
    monkeypatch.chdir(empty_data)
    plt.switch_backend("agg")
    names = {"ml": ml, "np": np, "pd": pd}
    example = doctest.DocTestParser().get_doctest(getattr(ml, name).__doc__, names, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    with plt.rc_context():
        failed, attempted = runner.run(example)
    plt.close("all")
    assert attempted and not failed
