# frozen_string_literal: true

require "json"
require_relative "helper"

class RailsTest < UserTest
  # Debian's Rails is pure Ruby, so it runs in a Ruby that it was not packaged for.
  DEBIAN_PATHS = Dir.glob("/usr/share/rubygems-integration/all/gems/{action,active,railties,rack,builder,concurrent," \
                          "erubi,i18n,tzinfo,zeitwerk}*/lib{,/concurrent-ruby}").freeze

  def test_starts_after_boot_in_production
    expected = { during_boot: false, tancho: true, yjit: false, totals: [338_350], compiled_in_worker: true }
    assert_equal expected, boot("production")
  end

  def test_stays_off_in_development_and_test
    assert_equal([false, false], %w[development test].map { |name| boot(name)[:tancho] })
  end

  def test_follows_config_yjit
    assert_equal [false, false], boot("production", "false").values_at(:tancho, :yjit)
    assert_equal [true, false], boot("development", "true").values_at(:tancho, :yjit)
    assert_equal [true, false], boot("production", '{"call_threshold":20,"log":true}').values_at(:tancho, :yjit)
  end

  def test_follows_config_zjit
    assert boot("development", "false", env: { "CONFIG_ZJIT" => "1" })[:compiled_in_worker]
    env = { "CONFIG_ZJIT" => "1", "ENABLE_AT" => "booted" }
    assert boot("development", "false", switch: "lazy", env:)[:compiled_in_worker]
  end

  def test_the_environment_variable_wins
    assert_equal [false, true], boot("production", "true", switch: "0").values_at(:tancho, :yjit)
    assert_equal [true, false], boot("development", switch: "1").values_at(:tancho, :yjit)
  end

  def test_lazy_starts_at_each_stage_in_either_require_order
    %w[initializer booted worker].product([nil, "-rtancho"]) do |stage, rubyopt|
      result = boot("production", "true", switch: "lazy", env: { "ENABLE_AT" => stage, "RUBYOPT" => rubyopt })
      expected = { during_boot: false, tancho: stage != "worker", yjit: false, totals: [338_350],
                   compiled_in_worker: true }
      assert_equal expected, result, "ENABLE_AT=#{stage} RUBYOPT=#{rubyopt}"
    end
  end

  def test_lazy_starts_no_jit_without_a_call_of_enable
    assert_equal [false, false], boot("production", "true", switch: "lazy").values_at(:tancho, :yjit)
  end

  def test_lazy_leaves_yjit_to_start_at_boot_in_an_unsupported_ruby
    # The first is detected in Ruby, and the second by the extension.
    { "def GC.config = { implementation: 'other' }" => /RUBY_GC_LIBRARY/,
      "Ractor.new {}.join" => /second Ractor/ }.each do |setup, reason|
      write("setup.rb", setup)
      env = { "RUBYOPT" => "-W0 -r./setup", "ENABLE_AT" => "booted",
              "AFTER_BOOT" => "exit 1 unless RubyVM::YJIT.enabled?" }
      assert_equal [false, true], boot_lazily(env, reason)
    end
  end

  def test_lazy_starts_the_deferred_yjit_if_enable_fails
    env = { "RUBYOPT" => "-W0", "ENABLE_AT" => "booted", "AFTER_BOOT" => "Ractor.new {}.join" }
    assert_equal [false, true], boot_lazily(env, /second Ractor/)
  end

  def test_lazy_does_not_defer_yjit_after_boot
    env = { "ENABLE_AT" => "booted", "AFTER_BOOT" => "RubyVM::YJIT.enable" }
    assert_equal [false, true], boot_lazily(env, /YJIT is already on.*RubyVM::YJIT\.enable/)
  end

  def test_lazy_does_not_defer_yjit_without_rails
    assert_equal ["true\n", "", 0], ruby("-w", "-rtancho", "-e", "p RubyVM::YJIT.enable", env: { "TANCHO" => "lazy" })
    source = "p [Tancho.enable, RubyVM::YJIT.enable]"
    assert_equal ["[true, false]\n", "", 0], ruby("-w", "-rtancho", "-e", source, env: { "TANCHO" => "lazy" })
  end

  private

  # Returns whether Tancho and YJIT are on.
  def boot_lazily(env, warning)
    boot("production", "true", switch: "lazy", env:, warning:).values_at(:tancho, :yjit)
  end

  # +warning+ is the pattern of the one line that Tancho must print, if any.
  def boot(environment, *yjit, switch: nil, env: {}, warning: nil)
    load_path = ENV.fetch("RUBYLIB", DEBIAN_PATHS.join(":"))
    env = { "RAILS_ENV" => environment, "TANCHO" => switch, "RUBYLIB" => load_path, **env }
    out, err, status = ruby(fixture("rails_server.rb"), *yjit, env: env)
    skip "Rails is not installed" if err.include?("cannot load such file -- rails ")
    warnings = err.lines.grep(/jit|tancho: /i)
    assert_equal [0, warning ? 1 : 0], [status, warnings.size], err
    assert_match warning, warnings.first if warning
    JSON.parse(out, symbolize_names: true)
  end
end
