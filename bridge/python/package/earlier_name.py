"""ixbridge, under the name of a module that it replaces."""

from ixbridge import *  # noqa: F403
