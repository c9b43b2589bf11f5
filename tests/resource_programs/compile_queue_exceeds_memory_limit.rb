# Methods become hot faster than the compiler thread takes them. Queued HIR counts against TANCHO_MEM_SIZE.
def read_megabytes(key) = File.read("/proc/self/status")[/#{key}:\s+(\d+)/, 1].to_i / 1024

method_count = 15_000
class Host; end # rubocop:disable Lint/EmptyClass
Host.class_eval(Array.new(method_count) { |number| <<~RUBY }.join)
  def compute_#{number}(list, table)
    (list[0] * #{number} + table[:offset]) % 1009 + list.size + (list[0] > 5 ? 1 : list[1] * 3)
  end
RUBY
host, list, table, total = Host.new, [1, 2], {offset: 1}, 0
baseline = read_megabytes(:VmHWM)
method_count.times do |number|
  name = :"compute_#{number}"
  505.times { total += host.send(name, list, table) }
end
growth = read_megabytes(:VmHWM) - baseline
p total
puts "peak grew by less than the default limit of 128 MiB: #{growth < 128}"
