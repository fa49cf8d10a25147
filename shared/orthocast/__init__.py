"""Predict the human effect of each gene from an animal expression experiment.

`__init__.pyi` lists the public names. Each is imported on first use, so a job loads only the
libraries that it needs.
"""

import lazy_loader

from orthocast.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
