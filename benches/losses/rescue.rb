# frozen_string_literal: true

# An exception on every call.
require_relative "../harness/workload"

def parse(text, default)
  Integer(text)
rescue ArgumentError
  default
end

workload { 3000.times.sum { |number| parse("none", number) } }
