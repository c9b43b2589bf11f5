# A long count that the interpreter starts runs as a self-hosted builtin, and its loop is entered.
N = 12_000

def attempt
  p yield
rescue StandardError => e
  p e.class, e.message, e.backtrace.first(3)
end

sum = 0
range = (1..N)
p range.each { |i| sum += i }.equal?(range), sum
p((-N...N).each { |i| sum ^= i * 3 }, sum)
p(3.upto(N) { |i| sum += i % 7 }, sum)
p(N.downto(-5) { |i| sum -= i }, sum)
p(2.step(N * 5, 3) { |i| sum += i }, sum)
p((N * 5).step(2, -3) { |i| sum += i }, sum)
p(1.step(N, 0.5) { |i| sum += i }, sum)
for index in 0...N do sum += index end
p index, sum

attempt { (1..N).each { |i| break i * 2 if i == N - 3 } }
attempt { 1.upto(N) { |i| raise "at #{i}" if i == N - 3 } }
attempt { N.downto(1) { |i| break caller(0, 3) if i == 3 } }
attempt { 1.step(N, 1) { |i, extra = 4, *rest, key: 5| break [i, extra, rest, key] if i == N } }
attempt { (1..N).each { |i| "a#{i}" =~ /(\d+)/ } && $1 }
attempt { 1.upto(N) { |i| break binding.local_variable_get(:i) if i == N - 1 } }
attempt { (1..N).each { |i| sum += i == N - 9 ? 0.25 : 1 } && sum }
attempt { (2**59 - N).upto(2**59) { |i| sum = i + i } && sum }
attempt { (2**62 - N).upto(2**62) { |i| sum = i } && sum }
attempt { 1.step(N, 0) { break } }
attempt { (1..N).each { |i| 1.upto(N) { |j| sum = i + j } if i % 4000 == 0 } && sum }

def first_square_above(limit) = (1..N).each { |i| return i if i * i > limit }
p first_square_above(N * N - 5 * N)

kept = []
1.upto(N) { |i| kept << -> { i } if i % 5000 == 0 }
p kept.map(&:call)

fiber = Fiber.new { (1..N).each { |i| Fiber.yield i if i % 5500 == 0 } }
p fiber.resume, fiber.resume, fiber.resume

events = []
trace = TracePoint.new(:c_return) { events << it.method_id if it.method_id == :upto }
1.upto(N) { |i| trace.enable if i == N - 2 }
trace.disable
p events

module Backwards
  refine(Integer) { def downto(_) = :refined }
end
using Backwards
p(N.downto(1) { sum += 1 })

(1..N).each { |i| Range.class_eval { alias_method :each, :reverse_each } if i == N / 2 || (sum = i).nil? }
p sum
(1..N).each { |i| sum = i }
p sum
Integer.send(:private, :upto)
attempt { 1.upto(N) { sum += 1 } }
