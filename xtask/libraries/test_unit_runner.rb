# frozen_string_literal: true

require "test/unit"
require "test/unit/ui/console/testrunner"

# Runs a test-unit suite.
module LibrarySuite
  # Passes each result to Report.
  class TestUnitRunner < Test::Unit::UI::Console::TestRunner
    RESULTS = {
      Test::Unit::Failure => "fail", Test::Unit::Error => "fail",
      Test::Unit::Omission => "skip", Test::Unit::Pending => "skip"
    }.freeze

    private

    def add_fault(fault)
      @test_fault = fault if RESULTS.key?(fault.class) && RESULTS[@test_fault.class] != "fail"
      super
    end

    def test_finished(test)
      Report.record_test(RESULTS.fetch(@test_fault.class, "pass"), test.name, @test_fault&.message)
      @test_fault = nil
      super
    end
  end

  def self.run_files(files, seed:, excluded_tests:)
    files.each { |file| require File.expand_path(file) }
    # test-unit has no seed option: it shuffles with the default generator.
    srand(seed)
    Test::Unit::AutoRunner.register_runner(:library_suite) { TestUnitRunner }
    runner = Test::Unit::AutoRunner.new(false)
    runner.process_args(%w[--runner=library_suite --order=random])
    runner.filters << ->(test) { false if excluded_tests.match?(test.name) }
    exit runner.run
  end
end
