"""Limits on input. Each is far above real use, and what passes one is refused at once."""

MAX_FILE_CHARACTERS = 2_000_000
MAX_FILE_LINES = 50_000
MAX_FORMULA_CHARACTERS = 20_000
MAX_NESTING = 60  # brackets inside brackets, and blocks inside blocks
MAX_FORMULA_DEPTH = 150  # operations applied to the results of operations
MAX_NUMBER_DIGITS = 200
MAX_DECIMAL_EXPONENT = 1000  # the 30 of 1e-30
MAX_CONSTANT_DIGITS = 100_000  # of a power or factorial of numbers, such as 9^9^9
MAX_EXPANSION = 50_000  # operations in one formula, once its definitions are written out
MAX_EXPONENT = 100_000  # a number, as the power of something that is not one
MAX_FACTORIAL = 25_000  # its factorial has just under MAX_CONSTANT_DIGITS digits
MAX_FAULTS = 200  # reported for one file, before its parser gives up
