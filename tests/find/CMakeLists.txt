ixbridge_pytest(find_modules EARLY .)
