"""Hosts as they are found in the field. The Find modules and doctor are both run on each.

A layout arranges a Machine and returns the variables to expect. A *_REASON or *_WARNINGS is
expected to contain the text; any other variable to equal it.
"""

from find import package_layouts, sdk_layouts

LAYOUTS = {**sdk_layouts.LAYOUTS, **package_layouts.LAYOUTS}
