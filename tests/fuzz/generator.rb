# frozen_string_literal: true

require_relative "grammar"

module Fuzz
  # Generates the program of one seed.
  class Generator
    # Every program may use the rules with at least this weight.
    COMMON_WEIGHT = 4

    def initialize(grammar, seed)
      @grammar = grammar
      @random = Random.new(seed)
      @rule_fraction = [0.15, 0.3, 0.6, 1].sample(random: @random)
      @enabled_rules = {}
      @fresh_names = 0
    end

    def program = expand("program", 0, [])

    private

    def expand(kind, depth, flags)
      fresh_name = "n#{@fresh_names += 1}"
      parts = choose(candidates(kind, depth, flags)).parts.map do |part|
        next part.gsub("FRESH", fresh_name) if part.is_a?(String)

        expand(part.kind, part.depth || (depth - 1), (flags | part.adds) - part.removes)
      end
      Node.new(kind, parts)
    end

    def candidates(kind, depth, flags)
      applicable = enabled_rules(kind).select { |rule| rule.height <= depth && rule.allowed?(flags) }
      applicable.empty? ? @grammar.lowest_rules(kind) : applicable
    end

    def choose(rules)
      remaining_weight = @random.rand(rules.sum(&:weight))
      rules.find { |rule| (remaining_weight -= rule.weight).negative? }
    end

    # Each program uses only some of the rules, so that those are often combined.
    def enabled_rules(kind)
      @enabled_rules[kind] ||= @grammar.rules(kind).select do |rule|
        rule.weight >= COMMON_WEIGHT || @random.rand < @rule_fraction
      end
    end
  end
end
