"""dtFFT's Python interface, served by Wefft.

Python prefers a package to a module of the same name, so a dtFFT that is installed beside this file
is neither overwritten nor hidden.
"""

from wefft.dtfft import *  # noqa: F403
from wefft.dtfft import __all__ as __all__
from wefft.dtfft import __version__ as __version__
