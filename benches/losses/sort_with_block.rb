# frozen_string_literal: true

# A method written in C that calls a tiny block again and again.
require_relative "../harness/workload"

NUMBERS = (1..200).to_a.shuffle(random: Random.new(1)).freeze

workload { 100.times.sum { |index| NUMBERS.sort { |left, right| right <=> left }[index] } }
