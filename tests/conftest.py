import compileall
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from forked_kernels import CAN_FORK, ForkedKernel
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


HELPER_FOLDERS = {"core", "tables", "io", "evaluation", "models", "recommending", "plots"}
HELPER_TESTS = "campaign comparison dialects lining_up polars read_table recommenders scores"

# The tests run side by side, one to a core. Libraries that each took every core would crawl.
for variable in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"]:
    os.environ.setdefault(variable, "1")


def pytest_sessionstart():
    """Where Python may not write bytecode itself, every kernel would compile the package again."""
    compileall.compile_dir(Path(__file__).parents[1] / "matchlab", quiet=1)


def is_of_a_helper(item):
    """Whether a test belongs to the quick part that `make test-helpers` runs."""
    if item.originalname == "test_notebook_runs":
        return bool(HELPER_FOLDERS & set(item.callspec.params["path"].parts[-3:-1]))
    return item.path.stem.removeprefix("test_") in HELPER_TESTS.split()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The long studies start first, and the short tests fill the cores at the end."""
    items.sort(key=lambda item: item.path.name != "test_studies.py")
    for item in filter(is_of_a_helper, items):
        item.add_marker("helpers")


@pytest.fixture
def linear_campaigns(monkeypatch):
    """Campaigns without their trees, for tests of how rows are read, split and counted."""
    monkeypatch.setattr("matchlab.models.campaign._boosted_trees", lambda *_: [])


@pytest.fixture(autouse=True)
def without_data(request):
    """A test has no data and no downloads, unless it is marked `real_data`."""
    if not request.node.get_closest_marker("real_data"):
        request.getfixturevalue("empty_data")


@pytest.fixture(autouse=True)
def forked_kernels(request, monkeypatch):
    """Kernels start quickly, unless a test is marked `cold_kernel`."""
    if CAN_FORK and not request.node.get_closest_marker("cold_kernel"):
        launcher = "jupyter_client.provisioning.local_provisioner.launch_kernel"
        monkeypatch.setattr(launcher, ForkedKernel)


@pytest.fixture
def empty_data(tmp_path_factory, monkeypatch):
    """An empty data folder, with downloads turned off."""
    folder = tmp_path_factory.mktemp("beside") / "data"
    folder.mkdir()
    monkeypatch.setenv("MATCHLAB_DATA", str(folder))
    monkeypatch.setenv("MATCHLAB_OFFLINE", "1")
    return folder


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that is served on the loopback address, and its URL."""
    folder = tmp_path / "served"
    folder.mkdir()
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield folder, f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


@pytest.fixture
def no_model(tmp_path_factory, monkeypatch):
    """An empty cache of pretrained models, for kernels that are started from here on."""
    monkeypatch.setenv("HF_HOME", str(tmp_path_factory.mktemp("models")))
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
