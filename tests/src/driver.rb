# frozen_string_literal: false

# The start of every small test's driver. The warm-up and the steps are appended to it.
require_relative "subject"

def show
  p yield
rescue NameError => e
  # A typo in the test would otherwise pass, by failing in the same way twice.
  raise if e.backtrace_locations.first.path == __FILE__

  puts e.class, e.backtrace
rescue StandardError => e
  puts e.inspect, e.backtrace
end

def warmed_up
  return unless defined?(Tancho)

  abort Tancho.stats_string if Tancho.stats(:compile_error_count).positive?
  Tancho.reset_stats!
end
