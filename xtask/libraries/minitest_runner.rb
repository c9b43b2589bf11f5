# frozen_string_literal: true

require "minitest"

# Runs a Minitest suite.
module LibrarySuite
  # Passes each result to Report.
  class MinitestReporter < Minitest::AbstractReporter
    RESULTS = { "." => "pass", "S" => "skip" }.freeze

    def record(test)
      Report.record_test(RESULTS.fetch(test.result_code, "fail"), "#{test.klass}##{test.name}", test.failure&.message)
    end
  end

  def self.run_files(files, seed:, excluded_tests:)
    Minitest.extensions << "library_suite"
    Minitest.define_singleton_method(:plugin_library_suite_init) { |_options| reporter << MinitestReporter.new }
    Minitest.autorun
    files.each { |file| require File.expand_path(file) }
    # The plugins of installed gems would load another version of Minitest.
    ARGV.replace(["--no-plugins", "--seed=#{seed}", "--exclude=/#{excluded_tests}/"])
  end
end
