# Those tests import the module, so they need the Python that it was built for. test_standins.py and
# tests/matrix/torch run them there.
collect_ignore = ["inside"]
