inherit_from: ../.rubocop.yml

# Test programs do these on purpose: they redefine methods, compare NaN with itself, and try each way to pass arguments
# and to leave a block.
Lint/BinaryOperatorWithIdenticalOperands:
  Enabled: false
Lint/DuplicateMethods:
  Enabled: false
Lint/EmptyBlock:
  Enabled: false
Lint/EnsureReturn:
  Enabled: false
Lint/RedundantSplatExpansion:
  Enabled: false
Lint/UnreachableLoop:
  Enabled: false
Lint/UnusedBlockArgument:
  Enabled: false

# This one is about style.
Lint/AmbiguousOperatorPrecedence:
  Enabled: false

# RuboCop 1.39 crashes on a call of Proc#ruby2_keywords.
Lint/UselessRuby2Keywords:
  Enabled: false
