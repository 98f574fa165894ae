ixbridge_pytest(adapters .)
