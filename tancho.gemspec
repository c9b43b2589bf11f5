# frozen_string_literal: true

require_relative "vm/lib/tancho/version"

Gem::Specification.new do |spec|
  spec.name = "tancho"
  spec.version = Tancho::VERSION
  spec.summary = "An optimizing JIT compiler for stock CRuby 4.0 and 4.1"
  spec.description = "Tancho compiles hot Ruby methods, blocks and loops with Cranelift, in an unmodified CRuby."
  spec.authors = ["The Tancho contributors"]
  spec.licenses = %w[MIT Apache-2.0]
  # Other Rubies can install it, so that one Gemfile serves them all. There it only says why it does not start.
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  spec.require_paths = ["vm/lib"]
  spec.bindir = "exe"
  spec.executables = ["tancho"]
  spec.files = Dir.glob(%w[README.md CHANGELOG.md LICENSE-* docs/* vm/lib/**/*.rb vm/sig/**/*.rbs], base: __dir__)

  # `cargo xtask package` reads this file in a directory that has the built extension and not its source.
  if File.exist?(File.expand_path("Cargo.toml", __dir__))
    spec.extensions = ["ext/tancho/extconf.rb"]
    # Cargo requires every member of the workspace, even those that it does not build.
    crates = %w[Cargo.{toml,lock} */Cargo.toml */*.rs */src/**/*.* */{tests,examples}/**/*.rs]
    spec.files += Dir.glob(crates, base: __dir__)
  else
    spec.platform = Gem::Platform.new("#{Gem::Platform.local.cpu}-linux-#{Gem::Platform.local.version || "gnu"}")
    spec.files += Dir.glob("vm/lib/tancho/*/tancho.so", base: __dir__)
  end
end
