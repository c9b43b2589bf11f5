# frozen_string_literal: true

# Exceptions that are raised and rescued in compiled code, and the frames that go on after them.
class Refused < StandardError; end

class Detailed < StandardError
  def initialize(code = 0) = super("code #{code}")
end

SHARED = Refused.new("shared")
LOG = []

def describe(error) = [error.class, error.message, error.cause&.message, error.backtrace_locations.first(3).map(&:label), $!.class]

def refuse(index)
  case index % 8
  when 0 then raise Refused, "class and message"
  when 1 then raise "message"
  when 2 then raise Refused
  when 3 then raise Refused.new(index)
  when 4 then raise Detailed, index
  when 5 then raise SHARED
  when 6 then Integer("text")
  else index
  end
end

def with_cleanup
  yield
ensure
  LOG << $!.class
end

def rescue_here(index)
  state = :started
  begin
    raise Refused, "here" if index.even?

    state = :passed
  rescue ArgumentError
    state = :wrong_clause
  rescue Refused => e
    state = describe(e)
  end
  [state, $!]
end

def rescue_in_loop(index)
  total = 0
  while total < 12
    begin
      total += 1
      { key: 1 }.each { raise Refused if total % 3 == index % 3 }
    rescue Refused
      total += 2.5
    end
  end
  total
end

def pass_through(index)
  [1, with_cleanup { with_cleanup { refuse(index) } }]
rescue Refused, Detailed => e
  index % 16 == 2 ? raise("from the clause") : describe(e)
end

def try_again(index)
  attempts = 0
  begin
    attempts += 1
    [refuse(index + attempts), attempts]
  rescue StandardError
    retry
  end
end

def return_from_clause(index)
  [1, 2].each do |value|
    raise Refused if value == index % 3
  rescue Refused
    return [:returned, value]
  end
  loop { raise StopIteration, "stopped" }
end

def descend(index, depth) = depth.zero? ? (refuse(index) rescue -1) : [depth, descend(index, depth - 1)] # rubocop:disable Style/RescueModifier

def run_all(index)
  LOG.clear
  passed = begin
    pass_through(index)
  rescue StandardError => e
    describe(e)
  end
  [rescue_here(index), rescue_in_loop(index), passed, try_again(index), return_from_clause(index), descend(index, 4), LOG.dup]
end

pp Array.new(2400) { run_all(it % 48) }.uniq
raised = []
TracePoint.new(:raise) { raised << [it.raised_exception.class, it.lineno] }.enable { 8.times { run_all(it) } }
p raised
2.times do
  rescue_count = 0
  TracePoint.new(:rescue) { rescue_count += 1 }.enable { 1200.times { rescue_here(it) } }
  p rescue_count, Array.new(1200) { rescue_here(it % 8) }.uniq.size
end
Refused.define_method(:backtrace) { ["replaced"] }
p(Array.new(2) { refuse(0) rescue $!.backtrace }) # rubocop:disable Style/RescueModifier
