format:
  line_width: 100
lint:
  # C0103: Find modules must spell their variables as the package is spelled.
  # C0111: a file's reference stands at its top, not above each function.
  # C0307: the linter guesses the indentation of calls that it does not know.
  # C0113: a COMMENT would only repeat what Make and Ninja print.
  # W0105: it takes a local `environment` for a misspelt test property.
  disabled_codes: [C0103, C0111, C0113, C0307, W0105]
  max_arguments: 6
