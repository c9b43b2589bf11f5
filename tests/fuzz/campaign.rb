# frozen_string_literal: true

require "fileutils"
require_relative "engine"
require_relative "generator"
require_relative "shrinker"

module Fuzz
  # Compares Tancho with the interpreter on the programs of a range of seeds.
  class Campaign
    def initialize(lib:, failures:, shrink_seconds:)
      @grammar = Grammar.new
      @interpreter = Engine.interpreter
      @engines = Engine.all_with_tancho(lib)
      @failures = failures
      @shrink_seconds = shrink_seconds
      @counts = Hash.new(0)
    end

    # Returns whether all of them agreed.
    def run(seeds)
      seeds.each { |seed| check(seed) }
      passed, failed, compiled, skipped = @counts.values_at(:passed, :failed, :compiled, :skipped)
      puts "#{skipped} skipped, since the interpreter did not finish them" if skipped.positive?
      puts "#{(100.0 * compiled / [passed + failed, 1].max).round(1)}% of the programs ran compiled code"
      puts "#{passed} passed, #{failed} failed"
      failed.zero?
    end

    def program(seed) = Generator.new(@grammar, seed).program

    private

    def check(seed)
      program = program(seed)
      engine = @engines[seed % @engines.size]
      outcome, failure = compare(program.to_source, engine)
      return @counts[:skipped] += 1 unless outcome

      @counts[:compiled] += 1 if outcome.compiled?
      @counts[failure ? :failed : :passed] += 1
      report(seed, program, engine, failure) if failure
    end

    def compare(source, engine)
      expected = @interpreter.run(source)
      return unless expected.usable?

      outcome = engine.run(source)
      [outcome, outcome.failure(expected)]
    end

    def report(seed, program, engine, failure)
      Shrinker.new(@grammar, program, seconds: @shrink_seconds) { |it| compare(it, engine)&.last == failure }.shrink
      path = File.join(@failures, "#{seed}_generated.rb")
      FileUtils.mkdir_p(@failures)
      FileUtils.cp(File.join(__dir__, "support.rb"), @failures)
      header = "# With #{engine}, Tancho #{failure}.\nrequire_relative \"support\"\n"
      File.write(path, "#{header}#{format_source(program)}\n")
      puts "seed #{seed} #{failure}: #{path}"
    end

    def format_source(program)
      program.to_source.lines.grep(/\S/).join
    end
  end
end
