# Sorting numbers, ordering Arrays from C, and listing Ranges, until the methods that those rely on are changed.
def sorted(list) = [list.sort, list.sort.class, list.sort.equal?(list), list.sort.frozen?]
def in_place(list) = [list.sort!.equal?(list), list]
def ranked(rows) = [rows.sort, rows.sort_by { it.reverse }, rows.max, rows.min_by { it }, rows[0] <=> rows[1]]
def listed(range) = range.to_a << :end

def show
  p yield
rescue => e
  p [e.class, e.message, e.backtrace.first(3)]
end

def everything
  shared = (1..50).map { it * 37 % 11 }
  lists = [[], [1], [3, -1, 2**62 - 1, -2**62], [0.5, -0.0, 0.0, -1e3], [2.5, 0.0, -7.25], [1, 0.5], [1.0, Float::NAN], %w[b a],
           [2, nil], [2**70, 1], [3, 1].freeze, Class.new(Array)[2, 1], shared[1..]]
  lists.each { |list| show { sorted(list) }; show { in_place(list) } }
  p shared
  rows = [[[2, "b"], [2, "a"], [1, "é"], [1, "é".b]], [[0.5, 1], [0.5, 0], [-0.0, 2], [0.0, 1]], [[1, 2], [1], []],
          [[1, :b], [1, :a]], [[1, 0.5], [1.0, 0]], [[1, nil], [1, 2]], [[Float::NAN], [1.0]], [[[2], 1], [[1], 2]], [[1], nil]]
  rows.each { |list| show { ranked(list) } }
  [1..4, 1...4, 4..1, 1...1, -2..100, 1..2.5, "a".."c", (1..), 2**62 - 2..2**62 - 1, Class.new(Range).new(1, 2)].each { |range| show { listed(range) } }
end

p Array.new(1000) { [sorted([3, it % 3, 1]), in_place([0.5, -1.5]), ranked([[1, "b"], [1, "a"]]), listed(0..it % 3)] }.uniq
everything
events = []
TracePoint.new(:c_call) { events << it.method_id }.enable { [[1, 2], [1, 1]].max }
p(events, [].method(:<=>).then { [it.owner, it.arity, it.source_location] })

def rewarm = 500.times { [sorted([2, 1]), sorted([2.5, 1.5]), listed(1..2)] }
rewarm
Range.include(Module.new { def to_a = [:included] })
p listed(1..2)
[String, Float, Integer].each do |kind|
  rewarm
  outer = Module.new
  kind.prepend(outer)
  outer.include(Module.new { def <=>(other) = super&.-@ })
  p ranked([[1, "a", 0.5], [1, "a", 1.5], [1, "b", 0.5], [2, "a", 0.5]])
  outer.class_eval { def <=>(other) = super&.-@ }
  p sorted([1, 2]), sorted([1.5, 2.5]), ranked([[1, "a", 0.5], [1, "a", 1.5], [1, "b", 0.5], [2, "a", 0.5]])
end
