# frozen_string_literal: true

# RubyGems' own Cargo builder links with the compiler that built Ruby, which a prebuilt Ruby seldom comes with.
# Tancho needs nothing of Ruby's to link, so this Makefile runs plain cargo.
require_relative "../../vm/lib/tancho/platform"

platform = Tancho.const_get(:Platform)
unsupported_reason = platform.wrong_ruby
if unsupported_reason
  warn "tancho: not building the extension: #{unsupported_reason}"
  File.write("Makefile", "all install clean:\n")
  exit
end

unless system(ENV.fetch("CARGO", "cargo"), "--version", out: File::NULL)
  abort "tancho: cannot run cargo; install Rust 1.100 or later, or install the precompiled gem"
end

version = platform::ABI_VERSION
features = version == platform::RUBY_VERSIONS.first ? "" : "ruby-#{version.tr(".", "-")}"

File.write("Makefile", <<~MAKEFILE)
  CARGO ?= cargo
  CARGO_TARGET_DIR ?= target
  export CARGO_TARGET_DIR
  unexport CARGO_BUILD_TARGET

  all:
  \t"$(CARGO)" build --release --locked --package tancho --features "#{features}" --manifest-path ../../Cargo.toml

  install:
  \tmkdir -p "$(sitearchdir)/tancho/#{version}"
  \tcp "$$CARGO_TARGET_DIR/release/libtancho.so" "$(sitearchdir)/tancho/#{version}/tancho.so"

  clean:
  \trm -rf target
MAKEFILE
