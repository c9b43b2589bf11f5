# Tancho.dump compiles on Ruby's thread while the compiler thread is busy.
def sample_method(value) = value + 1
200.times { sample_method(it) }
deadline = Process.clock_gettime(Process::CLOCK_MONOTONIC) + 2
method_count = 0
call_count = (ENV["TANCHO_CALL_THRESHOLD"].to_i.nonzero? || 500) + 6
while Process.clock_gettime(Process::CLOCK_MONOTONIC) < deadline
  target_class = Class.new
  40.times { target_class.class_eval("def method_#{it}(value) = value + #{method_count += 1}") }
  target = target_class.new
  40.times { |index| name = :"method_#{index}"; call_count.times { target.send(name, it) } }
  40.times { Tancho.dump(method(:sample_method), :clif) } if defined?(Tancho)
end
puts "finished"
