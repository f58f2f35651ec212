"""verbspace learns the semantic classes of verbs from corpora.

__init__.pyi lists the public API, for users and plugins alike. Each name is imported on first
use, so that the command line starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
