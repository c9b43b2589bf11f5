# frozen_string_literal: true

require_relative "helper"

# Each way of installing, into an empty GEM_HOME. Each builds the extension.
class InstallTest < UserTest
  # An optimized build takes minutes, and the other two tests cover it.
  UNOPTIMIZED = { "CARGO_PROFILE_RELEASE_LTO" => "off", "CARGO_PROFILE_RELEASE_OPT_LEVEL" => "0" }.freeze

  def test_source_gem
    gem = File.join(directory, "tancho.gem")
    tool("gem", "build", "tancho.gemspec", "--output", gem, chdir: ROOT)
    install(gem, env: UNOPTIMIZED)
    assert_installed
  end

  # This installs what has been committed.
  def test_git_source_in_bundler
    commit = succeed("git", "rev-parse", "HEAD", chdir: ROOT).chomp
    write("Gemfile", "gem 'tancho', git: #{"file://#{ROOT}".dump}, ref: #{commit.dump}")
    tool("bundle", "install")
    assert_compiles("bundle", "exec")
    assert_includes tool("bundle", "exec", "tancho", "doctor"), "This Ruby suits"
  end

  def test_precompiled_gem
    gem = succeed("cargo", "xtask", "package", chdir: ROOT, timeout: 3600).lines.last.chomp
    install(gem, env: { "CARGO" => "false" })
    assert_installed
  end

  private

  def home = File.join(directory, "gems")

  # A gemrc, such as conda's, can override GEM_HOME.
  def install(gem, **options) = tool("gem", "install", "--local", "--no-document", "-i", home, gem, **options)

  def gem_env
    { "GEM_HOME" => home, "GEM_PATH" => home, "BUNDLE_USER_HOME" => File.join(directory, "bundler"),
      "PATH" => [RbConfig::CONFIG["bindir"], ENV.fetch("PATH")].join(":") }
  end

  def tool(*command, env: {}, **options) = succeed(*command, env: gem_env.merge(env), timeout: 3600, **options)

  def assert_compiles(*launcher)
    write("app.rb", "def twice(n) = n * 2\ntwice(1) until Tancho.stats(:compiled_iseq_count) > 0\np twice(21)")
    assert_equal "42\n", succeed(*launcher, RbConfig.ruby, "-rtancho", "app.rb", env: gem_env)
  end

  def assert_installed
    assert_compiles
    assert_includes tool(RbConfig.ruby, File.join(home, "bin/tancho"), "doctor"), "This Ruby suits"
  end
end
