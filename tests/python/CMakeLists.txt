ixbridge_pytest(python test_standins.py)
ixbridge_pytest(python_wheel test_wheel.py)
