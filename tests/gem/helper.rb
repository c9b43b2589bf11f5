# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "rbconfig"
require "tmpdir"

# Runs programs as a user would: in an empty directory, with none of this process's settings.
class UserTest < Minitest::Test
  ROOT = File.expand_path("../..", __dir__)
  FIXTURES = File.join(__dir__, "fixtures")
  # The build under test, which `cargo xtask ruby` puts on the load path.
  LIBRARY = $LOAD_PATH.resolve_feature_path("tancho")&.then { |_, path| File.dirname(path) }
  CLEAN = ENV.keys.grep(/\A(TANCHO|RUBYOPT|RUBY_.JIT|BUNDLE|RAILS_ENV)/).to_h { |name| [name, nil] }.freeze
  EAGER = { "TANCHO_SYNC" => "1", "TANCHO_CALL_THRESHOLD" => "4" }.freeze

  parallelize_me!

  attr_reader :directory

  def setup = @directory = Dir.mktmpdir("tancho test ")
  def teardown = FileUtils.remove_entry(directory)

  def write(name, text) = File.write(File.join(directory, name), text)
  def fixture(name) = File.join(FIXTURES, name)

  # Returns standard output, standard error and the exit status.
  def capture(*command, env: {}, timeout: 120, chdir: directory)
    out, err, status = Open3.capture3(CLEAN.merge(env), "timeout", "-s", "KILL", timeout.to_s, *command, chdir: chdir)
    [out, err, status.exitstatus]
  end

  def succeed(*command, **options)
    out, err, status = capture(*command, **options)
    assert_equal 0, status, "#{command.join(" ")}\n#{out}#{err}"
    out
  end

  def ruby(*arguments, **options) = capture(RbConfig.ruby, "-I", LIBRARY, *arguments, **options)
end
