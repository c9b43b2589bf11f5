# frozen_string_literal: true

# What the programs of ruby/ruby-bench load. They have no result to check.
require "workload"

srand 1337

def make_shareable(value, **) = value
def run_benchmark(*, **) = workload { yield.then { nil } }
