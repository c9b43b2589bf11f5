# frozen_string_literal: true

require "rbconfig"

module Fuzz
  # The result of running a program.
  Outcome = Struct.new(:output, :counters, :finished) do
    def usable? = finished && !output.match?(/^abandoned: |SystemStackError/)
    def compiled? = counters.fetch(:compiled_iseq_count, 0).positive?

    # How this differs from `expected`, the interpreter's outcome, or nil.
    def failure(expected)
      return "crashed or hung" unless finished
      return "failed to compile" if counters[:compile_error_count].positive?

      "printed something else" if output != expected.output
    end
  end

  # A warm Ruby process with one set of options.
  class Engine
    SETTINGS = [
      "CALL_THRESHOLD=2 SYNC=1",
      "CALL_THRESHOLD=6 SYNC=1",
      "CALL_THRESHOLD=1 SYNC=1",
      "CALL_THRESHOLD=4 SYNC=1 STRESS=exits",
      "CALL_THRESHOLD=12 SYNC=1",
      "CALL_THRESHOLD=3 SYNC=1 STRESS=invalidate",
      "CALL_THRESHOLD=8 SYNC=1 STRESS=inline",
      "CALL_THRESHOLD=8 SYNC=1 STRESS=exits,inline",
      "CALL_THRESHOLD=2"
    ].freeze
    # Excludes the harness, so that the counters cover only the program.
    ONLY_THE_PROGRAM = { "TANCHO_ONLY" => "generated.rb,internal:" }.freeze

    def self.interpreter = new({}, [], timeout: 1)

    def self.all_with_tancho(lib)
      SETTINGS.map do |setting|
        variables = setting.split.to_h { |pair| "TANCHO_#{pair}".split("=") }
        new(variables.merge(ONLY_THE_PROGRAM), ["-I", lib, "-rtancho"], timeout: 30)
      end
    end

    def initialize(variables, arguments, timeout:)
      @variables = variables
      @arguments = arguments
      @timeout = timeout
    end

    def to_s = @variables.map { |pair| pair.join("=") }.join(" ")

    # rubocop:disable Security/MarshalLoad
    def run(source)
      worker.write(Marshal.dump([source, @timeout]))
      output, counters, finished = Marshal.load(worker)
      Outcome.new(output, counters.empty? ? {} : Marshal.load(counters), finished)
    end
    # rubocop:enable Security/MarshalLoad

    private

    def worker
      command = [RbConfig.ruby, "--disable-gems", *@arguments, File.join(__dir__, "worker.rb")]
      @worker ||= IO.popen(@variables.merge("RUBYOPT" => nil), command, "r+b")
    end
  end
end
