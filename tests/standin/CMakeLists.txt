ixbridge_pytest(standins test_standins.py)
