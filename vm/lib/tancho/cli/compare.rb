# frozen_string_literal: true

module Tancho
  module CLI
    # `tancho compare`: a script's time, memory and output under each engine.
    module Compare
      class << self
        def call(script = nil, *arguments)
          raise UsageError, "compare needs a script to run" unless script
          raise UsageError, "cannot read #{script.inspect}" unless File.file?(script) && File.readable?(script)

          judge(run_all(["--", script, *arguments]))
        end

        private

        def judge(runs)
          differences = runs.drop(1).filter_map { |run| difference(runs.first, run) }
          puts runs.flat_map { |run| remarks(run) }, differences.empty? ? "The outputs agree." : differences
          differences.empty? && runs.first.status.success?
        end

        def run_all(arguments)
          row("", "time", "speed", "peak memory")
          Run::ENGINES.each_key.with_object([]) do |engine, runs|
            runs << (run = Run.new(engine, arguments, input:))
            row(engine, format("%.3f s", run.seconds), format("%.2fx", runs.first.seconds / run.seconds), run.memory)
          end
        end

        # Only a file can be read once for each run.
        def input
          $stdin.stat.file? ? $stdin.tap(&:rewind) : File::NULL
        end

        def row(engine, *figures)
          puts engine.ljust(11) + figures.map { |figure| figure.rjust(13) }.join
          $stdout.flush
        end

        def remarks(run)
          remarks = run.errors.scan(/^tancho: .*/)
          if run.actual_engine && run.actual_engine != run.engine
            remarks << "The #{run.engine} run ended under #{run.actual_engine.sub("interpreter", 'the \0')}."
          end
          remarks << "The #{run.engine} run ended with #{run.ending}. #{run.errors[/.*/]}" unless run.status.success?
          remarks
        end

        def difference(baseline, run)
          return "#{run.engine} and the interpreter ended differently." if run.ending != baseline.ending

          first_difference(run.engine, baseline.output.lines, run.output.lines) if run.output != baseline.output
        end

        def first_difference(engine, expected, actual)
          index = (0..).find { |line| expected[line] != actual[line] }
          ["#{engine}'s output differs from the interpreter's at line #{index + 1}:",
           "  interpreter: #{excerpt(expected[index])}", "  #{engine}: #{excerpt(actual[index])}"].join("\n")
        end

        def excerpt(line) = line ? line.dup.force_encoding(Encoding::UTF_8)[0, 200].inspect : "(no more output)"
      end
    end
  end
end
