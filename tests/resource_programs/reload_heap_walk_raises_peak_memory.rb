# Redefining a class must take no memory in proportion to the heap.
require_relative "../src/wait_for_compiler"

def read_peak_megabytes = File.read("/proc/self/status")[/VmHWM:\s+(\d+)/, 1].to_i / 1024
def call_model(model) = model.compute_value

objects = Array.new(8_000_000) { Object.new }
GC.start
baseline = read_peak_megabytes
2.times do
  Object.send(:remove_const, :Model) if defined?(Model)
  eval("class Model; def compute_value = 1; end")
  model = Model.new
  3000.times { call_model(model) }
  wait_for_compiler
end
p objects.size
puts "peak grew by less than 128 MB: #{read_peak_megabytes - baseline < 128}"
