# An iseq that first runs after an incremental collection has marked it, and that this collection could then move.
# Only a collection that the heap's growth has called for marks in several steps.
GC.auto_compact = true

def hot(number) = number + 1

waiting = []
ran = []
kept = []
8000.times do
  kept << Array.new(200) { Object.new }.values_at(0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44)
  waiting << eval("->(n) { n = hot(n) while n < 2; n }", TOPLEVEL_BINDING, __FILE__)
  next unless GC.latest_gc_info(:state) == :marking

  waiting.pop(10).each { |callable| ran << callable if callable.call(0) }
end
GC.start
p (ran + waiting).sum { _1.call(0) }, kept.size
