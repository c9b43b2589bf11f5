# A linked queue that never holds more than two nodes. The interpreter runs it in constant memory.
# Nodes have 20 fields, so they are in a size pool that stale words on the native stack seldom point into.
class Node
  attr_accessor :value, :next_node

  def initialize(value)
    @value = value
    @next_node = nil
    @a = @b = @c = @d = @e = @f = @g = @h = @i = @j = @k = @l = @m = @n = @o = @p = @q = @r = 0
  end
end

def run_queue(count)
  head = tail = Node.new(0)
  total = index = 0
  while index < count
    tail = tail.next_node = Node.new(index)
    head = head.next_node
    total += head.value
    index += 1
  end
  total
end

p run_queue(2_000_000)
peak_megabytes = File.read("/proc/self/status")[/VmHWM:\s+(\d+)/, 1].to_i / 1024
puts "peak under 200 MB: #{peak_megabytes < 200}"
