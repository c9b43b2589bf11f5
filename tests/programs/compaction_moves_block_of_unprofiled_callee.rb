# Blocks written in seldom-run methods that were inlined survive compaction.
children = Array.new(20) do |index|
  eval <<~RUBY
    class Parent#{index}
      def rare(list) = list[0].sort_by { |value| -value }
    end
    class Child#{index} < Parent#{index}
      def rare(list) = list.empty? ? list : super
    end
    Child#{index}.new
  RUBY
end
children.each { |child| 400.times { |turn| child.rare(turn % 20 == 0 ? [[1]] : []) } }
GC.verify_compaction_references(expand_heap: true, toward: :empty)
p children.map { |child| child.rare([[1, 2]]) }.uniq
