# frozen_string_literal: true

# What every generated program uses to show its results.

require "monitor"

$VERBOSE = nil
LOG = [] # rubocop:disable Style/MutableConstant

def note(value)
  LOG.push(value)
  value
end

def describe(error)
  locations = error.backtrace_locations&.take_while { |location| location.label != "Object#play" }
  [error.class, error.message, locations&.map { |location| [location.label, location.lineno] }]
end

# Calls the subject again and again, and prints the result of each call.
def play(subject, rounds, *arguments)
  until (rounds -= 1).negative?
    begin
      note(subject.entry(rounds, *arguments))
    rescue StandardError => e
      note(describe(e))
    end
    puts LOG.inspect.b.gsub(/0x\h+/, "")
    LOG.clear
  end
end
