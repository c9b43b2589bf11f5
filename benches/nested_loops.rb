# frozen_string_literal: true

# Nested loops of integer arithmetic, with no calls but the operators.
require_relative "harness/workload"

def checksum(size, seed)
  sum = seed
  row = 0
  while row < size
    column = 0
    while column < size
      sum = (sum + (row * column) + (row ^ column)) % 1_000_003
      column += 1
    end
    row += 1
  end
  sum
end

workload { (1..100).inject(0) { |sum, _| checksum(150, sum) } }
