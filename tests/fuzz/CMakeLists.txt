ixbridge_pytest(fuzz test_fuzz.py)
