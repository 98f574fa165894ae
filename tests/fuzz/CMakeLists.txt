ixbridge_pytest(fuzz EARLY test_fuzz.py)
