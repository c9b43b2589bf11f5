# frozen_string_literal: true

require "rspec/core"

# Runs an RSpec suite.
module LibrarySuite
  # Passes each result to Report.
  class RSpecFormatter
    RESULTS = { passed: "pass", pending: "skip" }.freeze
    RSpec::Core::Formatters.register(self, :example_finished)

    def initialize(_output)
      super()
    end

    # Examples are named by id, because descriptions repeat and contain the output of `inspect`.
    def example_finished(notification)
      example = notification.example
      result = RESULTS.fetch(example.execution_result.status, "fail")
      message = "#{example.full_description.b}: #{example.exception.message.b}" if example.exception
      Report.record_test(result, example.id, message)
    end
  end

  def self.run_files(files, seed:, excluded_tests:)
    RSpec.configuration.filter_run_excluding(full_description: excluded_tests)
    RSpec::Core::Runner.disable_autorun!
    options = %W[--options #{File::NULL} --require spec_helper --seed #{seed} --format progress]
    exit RSpec::Core::Runner.run([*options, "--format", RSpecFormatter.name, "--out", File::NULL, *files])
  end
end
