"""Five course reports rerun and checked, and the helpers to do the same for your own data."""

from importlib.metadata import version

import lazy_loader

__version__ = version("matchlab")

# The names are listed in __init__.pyi. Each loads its module on first use, so importing is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
