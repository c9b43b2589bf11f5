# frozen_string_literal: true

module Tancho
  module CLI
    # `tancho doctor`: whether this Ruby suits, and why not.
    module Doctor
      SMOKE_TEST = <<~RUBY
        def double(number) = number * 2
        exit((1..100).sum { double(_1) } == 10_100 && Tancho.stats(:compiled_iseq_count).positive?)
      RUBY
      SMOKE_TEST_OPTIONS = { "TANCHO_SYNC" => "1", "TANCHO_CALL_THRESHOLD" => "2", "TANCHO_ONLY" => nil,
                             "TANCHO_DUMP" => nil, "TANCHO_PERF" => nil }.freeze

      class << self
        def call(*arguments)
          raise UsageError, "doctor takes no arguments" unless arguments.empty?

          puts "Tancho #{VERSION}", RUBY_DESCRIPTION, RbConfig.ruby
          problem = unsupported_reason || run_smoke_test
          puts problem ? "Tancho cannot run here: #{problem}." : "This Ruby suits: Tancho compiled and ran a method."
          print_remarks unless problem
          !problem
        end

        private

        def unsupported_reason
          Platform.load_extension
          Platform.unsupported_reason || (Native.unsupported_reason(Platform.probe_objects) unless Native.running?)
        end

        def print_remarks
          unknown_names = Native.unknown_instructions.join(", ")
          puts "Tancho leaves unknown instructions to the interpreter: #{unknown_names}." unless unknown_names.empty?
          puts "TANCHO=#{ENV.fetch("TANCHO").inspect} keeps it from starting by itself." if held_back?
        end

        def held_back? = Platform.switched_off? || Platform.lazy?

        # Some problems, such as a ban on executable memory, only show in the attempt.
        def run_smoke_test
          run = Run.new("Tancho", ["-e", SMOKE_TEST], env: SMOKE_TEST_OPTIONS)
          return if run.status.success?

          run.errors[/^tancho: not starting: (.*)/, 1] || "a test ended with #{run.ending} #{run.errors[/.*/]}".strip
        end
      end
    end
  end
end
