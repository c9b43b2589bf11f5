# A Symbol given as a block in an inlined method still works after compaction.
all = Array.new(20) do |index|
  eval <<~RUBY
    class Numbers#{index}
      def bump(list) = list.map(&:succ)
      def run = bump([1, 2])
    end
    Numbers#{index}.new
  RUBY
end
all.each { |numbers| 400.times { numbers.run } }
GC.verify_compaction_references(expand_heap: true, toward: :empty)
exits = -> { defined?(Tancho) ? Tancho.stats(:exit_uncommon) : 0 }
before = exits.call
p all.map(&:run).uniq, exits.call - before
