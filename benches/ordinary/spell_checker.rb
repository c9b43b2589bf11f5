# frozen_string_literal: true

# Suggests words by edit distance, from a BK-tree.
require_relative "../harness/workload"

def distance(left, right)
  previous = (0..right.size).to_a
  left.each_char.with_index(1) do |letter, row|
    current = [row]
    right.each_char.with_index do |other, column|
      current << [previous[column + 1] + 1, current.last + 1, previous[column] + (letter == other ? 0 : 1)].min
    end
    previous = current
  end
  previous.last
end

class WordTree
  def initialize(word)
    @word = word
    @children = {}
  end

  def <<(word)
    gap = distance(@word, word)
    return self if gap.zero?

    @children.key?(gap) ? @children[gap] << word : @children[gap] = WordTree.new(word)
    self
  end

  def near(word, limit, &)
    gap = distance(@word, word)
    yield @word, gap if gap <= limit
    @children.each { |edge, child| child.near(word, limit, &) if (edge - gap).abs <= limit }
  end
end

random = Random.new(11)
SYLLABLES = %w[ka ri to na mi so le ba den tor ish an].freeze
WORDS = Array.new(800) { Array.new(random.rand(2..4)) { SYLLABLES.sample(random:) }.join }.freeze
TYPOS = WORDS.sample(25, random:).map { |word| word.sub(/[aeiou]/, "y") }.freeze

workload do
  tree = WORDS.drop(1).inject(WordTree.new(WORDS.first), :<<)
  TYPOS.map do |typo|
    found = []
    tree.near(typo, 2) { |word, gap| found << [gap, word] }
    found.min&.last
  end
end
