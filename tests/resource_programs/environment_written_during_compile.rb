# ENV[]= reallocates environ on Ruby's thread, so the compiler thread must never call getenv.
deadline = Process.clock_gettime(Process::CLOCK_MONOTONIC) + 3
names = Array.new(300) { "EXAMPLE_VARIABLE_#{it}" }
method_count = 0
call_count = (ENV["TANCHO_CALL_THRESHOLD"].to_i.nonzero? || 500) + 6
while Process.clock_gettime(Process::CLOCK_MONOTONIC) < deadline
  target_class = Class.new
  100.times { target_class.class_eval("def method_#{it}(value) = value + #{method_count += 1}") }
  target = target_class.new
  100.times { |index| name = :"method_#{index}"; call_count.times { target.send(name, it) } }
  10.times do
    buffers = names.map { |name| ENV[name] = "1"; "x" * 3000 }
    names.each { ENV.delete(it) }
    buffers.clear
    ENV["EXAMPLE_RESIZE"] = "1"
    ENV.delete("EXAMPLE_RESIZE")
  end
end
puts "finished"
