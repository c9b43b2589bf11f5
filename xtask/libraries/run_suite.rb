# frozen_string_literal: true

# Runs the test files that match the globs in ARGV, in this process. See xtask/src/libraries/execution.rs.
require "optparse"
require_relative "load_path_gems"
require_relative "report"

options = { excluded_files: [], excluded_tests: [] }
globs = OptionParser.new do |parser|
  parser.on("--framework NAME", %w[minitest rspec test_unit])
  parser.on("--report PATH")
  parser.on("--seed NUMBER", Integer)
  parser.on("--exclude-files GLOB") { |glob| options[:excluded_files] << glob }
  parser.on("--exclude-tests REGEXP") { |source| options[:excluded_tests] << Regexp.new(source) }
end.parse(ARGV, into: options)
ARGV.clear

expand_glob = ->(glob) { Dir.glob(glob).tap { |paths| abort "no file matches #{glob}" if paths.empty? } }
files = globs.flat_map(&expand_glob).uniq - options[:excluded_files].flat_map(&expand_glob)

srand(options[:seed])
LibrarySuite::Report.open(options[:report])
require_relative "#{options[:framework]}_runner"
LibrarySuite.run_files(files, seed: options[:seed], excluded_tests: Regexp.union(options[:excluded_tests]))
