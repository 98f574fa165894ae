format:
  line_width: 100
lint:
  # C0103: Find modules must spell their variables as the package is spelled.
  # C0111: a file's reference stands at its top, not above each function.
  # C0307: the linter guesses the indentation of calls that it does not know.
  disabled_codes: [C0103, C0111, C0307]
  max_arguments: 6
