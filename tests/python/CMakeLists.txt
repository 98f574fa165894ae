ixbridge_pytest(python EARLY test_standins.py)
ixbridge_pytest(python_wheel EARLY test_wheel.py)
ixbridge_pytest(python_image EARLY test_image.py)
