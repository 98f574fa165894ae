# Those tests import the module, so they need the Python that it was built for. test_plugin.py runs
# the first there, and tests/matrix/transformers the second.
collect_ignore = ["inside", "qwen"]
