# frozen_string_literal: true

# A script's loops, in no method of their own.
require_relative "../harness/workload"

workload do
  longest = 0
  start = 1
  while start < 150_000
    value = start
    steps = 0
    until value == 1
      value = value.even? ? value / 2 : (3 * value) + 1
      steps += 1
    end
    longest = steps if steps > longest
    start += 1
  end

  area = 0.0
  for slice in 0...2_000_000
    x = (slice + 0.5) / 2_000_000
    area += 4.0 / (1.0 + (x * x))
  end

  sieve = Array.new(2_000_000, true)
  (2..1414).each { |n| (n * n).step(sieve.size - 1, n) { |multiple| sieve[multiple] = false } if sieve[n] }
  [longest, area, sieve.count(true)].inspect
end
