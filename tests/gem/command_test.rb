# frozen_string_literal: true

require_relative "helper"

class CommandTest < UserTest
  def tancho(*arguments, **options) = ruby(File.join(ROOT, "exe/tancho"), *arguments, **options)

  def test_doctor_approves
    out, _, status = tancho("doctor")
    assert_includes out, "This Ruby suits"
    assert_equal 0, status
  end

  def test_doctor_names_unknown_instructions
    write("newer.rb", "require 'tancho'; $VERBOSE = nil; def (Tancho::Native).unknown_instructions = %w[one two]")
    out, _, status = tancho("doctor", env: { "RUBYOPT" => "-r./newer" })
    assert_includes out, "unknown instructions to the interpreter: one, two."
    assert_equal 0, status
  end

  def test_doctor_names_the_cause
    out, _, status = tancho("doctor", env: { "RUBY_YJIT_ENABLE" => "1" })
    assert_includes out, "YJIT is already on"
    assert_equal 1, status
  end

  def test_compare_passes_names_and_arguments_as_they_are
    write("-e $(a b).rb", "exit ARGV == ['; x', '--yjit']")
    out, _, status = tancho("compare", "-e $(a b).rb", "; x", "--yjit")
    assert_match(/^interpreter .* MiB\nYJIT .* MiB\nZJIT .* MiB\nTancho .* MiB\nThe outputs agree\.\n\z/, out)
    assert_equal 0, status
  end

  def test_compare_shows_the_first_difference
    write("app.rb", "puts 'same', defined?(Tancho) || 'none'")
    out, _, status = tancho("compare", "app.rb")
    assert_includes out, %(Tancho's output differs from the interpreter's at line 2:\n  interpreter: "none\\n")
    assert_equal 1, status
  end

  def test_compare_says_when_a_script_changes_engine
    write("app.rb", "RubyVM::YJIT.enable")
    assert_includes tancho("compare", "app.rb").first, "The interpreter run ended under YJIT."
  end

  def test_bad_command_lines
    { [] => "no command given", ["x"] => 'unknown command "x"', ["compare"] => "compare needs a script to run",
      %w[compare gone.rb] => 'cannot read "gone.rb"' }.each do |arguments, message|
      _, err, status = tancho(*arguments)
      assert_equal ["tancho: #{message}\n", 2], [err.lines.first, status]
    end
  end
end
