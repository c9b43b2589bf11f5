# Each pattern is built three times and dropped. The cache must bound compiled bytes, and not only source bytes.
require_relative "../src/wait_for_compiler"

def build_pattern(source) = Regexp.new(source)
def read_megabytes = File.read("/proc/self/status")[/VmRSS:\s+(\d+)/, 1].to_i / 1024

3.times do
  1000.times { build_pattern("a") }
  wait_for_compiler
end
baseline = read_megabytes
300.times do |number|
  source = "#{'\p{L}' * 150}é#{number}"
  3.times { build_pattern(source) }
  GC.start if number % 5 == 0
end
GC.start
puts "retained under 64 MB: #{read_megabytes - baseline < 64}"
