# frozen_string_literal: true

module Fuzz
  # Makes a program smaller, in place, for as long as the block says that it still fails.
  class Shrinker
    def initialize(grammar, program, seconds:, &still_fails)
      @grammar = grammar
      @program = program
      @deadline = Time.now + seconds
      @still_fails = still_fails
    end

    def shrink
      loop do
        size = @program.to_s.size
        shrink_from(@program)
        return if @program.to_s.size == size
      end
    end

    private

    # Outermost first, since that removes the most.
    def shrink_from(root)
      queue = root.children
      while (node = queue.shift) && Time.now < @deadline
        replacements(node).find { |smaller| replace(node, smaller) }
        queue.concat(node.children)
      end
    end

    def replacements(node)
      size = node.to_s.size
      nested = node.descendants.select { |inner| inner.kind == node.kind }.first(6)
      [Node.new(node.kind, []), @grammar.simplest(node.kind), *nested].compact.select { |it| it.to_s.size < size }
    end

    def replace(node, smaller)
      original = node.parts
      node.parts = smaller.parts
      return true if @still_fails.call(@program.to_source)

      node.parts = original
      false
    end
  end
end
