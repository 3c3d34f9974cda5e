"""Earmark without its window: `import earmark.core as em`.

Each name is loaded when it is first used, so this import is instant. `__init__.pyi` lists the names, and
docs/python.md shows them at work.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
