# frozen_string_literal: true

module Fuzz
  # A piece of a program. Its parts are text and other nodes.
  Node = Struct.new(:kind, :parts) do
    def to_s = parts.join
    def children = parts.grep(Node)
    def descendants = children.flat_map { |child| [child, *child.descendants] }

    # The Ruby source of a whole program. Levels are numbered last, so a chain stays linked when shrinking removes one.
    def to_source
      level = 0
      to_s.gsub(/(?:THIS|NEXT)_LEVEL/) { |name| "level#{name == "THIS_LEVEL" ? level += 1 : level + 1}" }
    end
  end

  # The rules in grammar/*.txt, whose notation is at the top of program.txt.
  class Grammar
    Rule = Struct.new(:weight, :needs, :parts, :height) do
      def allowed?(flags) = needs.nil? || flags.include?(needs)
      def holes = parts.grep(Hole)
    end
    Hole = Struct.new(:kind, :adds, :removes, :depth)

    RULE = /\A(?:(\d+)x +)?(?:\?(\w+) +)?(.*)\z/m
    HOLE = /<([a-z_]+)((?:[+-][a-z]+)*)(?: (\d))?>/

    def initialize
      sections = Dir[File.join(__dir__, "grammar", "*.txt")].map { |path| sections_in(path) }.reduce(:merge)
      @rules = sections.transform_values { |text| text.strip.split(/\n+(?=\S)/).map { |line| parse_rule(line) } }
      nil while lower_heights
    end

    def rules(kind) = @rules.fetch(kind)

    # The rules that end a tree soonest, and are allowed anywhere.
    def lowest_rules(kind) = rules(kind).reject(&:needs).group_by(&:height).min.last

    # The text of the first rule of a kind, if that has no holes.
    def simplest(kind)
      rule = rules(kind).first
      Node.new(kind, rule.parts) if rule.height.zero?
    end

    private

    def sections_in(path)
      File.read(path, encoding: "UTF-8").gsub(/^#.*\n/, "").split(/^== (\w+)\n/).drop(1).each_slice(2).to_h
    end

    def parse_rule(line)
      weight, needs, text = RULE.match(line).captures
      parts = text.gsub(/\n  | ; /, "\n").split(/(<[a-z][a-z_+-]*(?: \d)?>)/)
      Rule.new((weight || 1).to_i, needs, parts.map { |part| parse_hole(part) || part }, Float::INFINITY)
    end

    def parse_hole(text)
      kind, flags, depth = HOLE.match(text)&.captures
      kind && Hole.new(kind, flags.scan(/\+(\w+)/).flatten, flags.scan(/-(\w+)/).flatten, depth&.to_i)
    end

    # Returns whether any changed.
    def lower_heights
      lowest = @rules.keys.to_h { |kind| [kind, lowest_rules(kind).first.height] }
      too_high = @rules.values.flatten.select { |rule| rule.height > height_of(rule, lowest) }
      too_high.each { |rule| rule.height = height_of(rule, lowest) }.any?
    end

    # A rule's height is that of the lowest tree that it can expand to.
    def height_of(rule, lowest) = rule.holes.map { |hole| lowest.fetch(hole.kind) + 1 }.max || 0
  end
end
