# frozen_string_literal: true

# Blocks that run with another `self`.
require_relative "../harness/workload"

CONTEXT = Object.new

def evaluate(number) = CONTEXT.instance_exec(number) { |given| given + 1 } + CONTEXT.instance_eval { 2 }

workload { 20_000.times.sum { |number| evaluate(number) } }
