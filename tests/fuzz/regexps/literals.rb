# frozen_string_literal: true

require "prism"

# A Regexp literal of a source file. Its subjects are made of its own text and of the Strings near it.
class RegexpLiteral
  OPTIONS = { ignore_case?: Regexp::IGNORECASE, extended?: Regexp::EXTENDED, multi_line?: Regexp::MULTILINE }.freeze
  FILLERS = ["a", "Z", "0", "12", " ", "\n", "_", "é", "-", ".", "/", ":", "<", ">", "\""].freeze

  def self.list_in(directories)
    paths = directories.flat_map { |directory| Dir.glob("**/*.rb", base: directory).map { File.join(directory, it) } }
    paths.select { File.file?(it) }.flat_map { list_in_file(it) }.uniq(&:key)
  end

  def self.list_in_file(path)
    nodes = [Prism.parse_file(path).value]
    nodes.each { |node| nodes.concat(node.compact_child_nodes) }
    strings = nodes.grep(Prism::StringNode).map { it.unescaped.dup.force_encoding("UTF-8").scrub[0, 60] }
    nodes.grep(Prism::RegularExpressionNode).map { new(it, strings) }
  end

  attr_reader :key

  def initialize(node, strings)
    @key = [node.unescaped, OPTIONS.sum { |predicate, option| node.public_send(predicate) ? option : 0 }]
    @random = Random.new(node.start_offset)
    source = node.unescaped.scrub
    @parts = [source.gsub(/\\[A-Za-z]/, "").scan(/\w+|./m), source.split(/[|()]|\(\?:/).map { it.delete("\\\\^") }, strings]
  end

  def generate_pattern = Regexp.new(*key)

  def generate_subject
    Array.new(@random.rand(1..6)) { [*@parts, FILLERS].sample(random: @random).sample(random: @random) }.join.scrub
  end
end
