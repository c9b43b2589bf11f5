# frozen_string_literal: true

# All the tests in this directory that need no installation.
Dir.glob("*_test.rb", base: __dir__).each { |name| require_relative name }
