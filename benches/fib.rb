# frozen_string_literal: true

# Recursion: little but calls and returns.
require_relative "harness/workload"

def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)

workload { fib(30) }
