# Operators have frames of their own once C calls have been traced, also after the hook is gone.
DEFAULTING = Hash.new { caller(0, 2) }

def labels
  yield
rescue StandardError => e
  e.backtrace_locations.first(2).map(&:label)
end

def look = [labels { +"ab" << [] }, labels { [1][nil] }, labels { [].freeze << 1 }, labels { 1 / 0 }, DEFAULTING[1]]

p Array.new(1200) { look }.uniq
TracePoint.new(:c_return) { nil }.enable { 1.itself }
p Array.new(1200) { look }.uniq
