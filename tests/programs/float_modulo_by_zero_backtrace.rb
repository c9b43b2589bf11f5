# Float modulo by zero raises with the same backtrace as in the interpreter.
def labels(dividend, divisor)
  dividend % divisor
rescue ZeroDivisionError => error
  error.backtrace_locations.first.label
end
p Array.new(3000) { labels(1.5, 0.0) }.uniq
p Array.new(3000) { [labels(1.5, 0), labels(1, 0.0), labels(1e300, 0.0), labels(1.5, -0.0)] }.uniq
