# frozen_string_literal: true

# Makes mkmf use the system's toolchain. conda-forge's Ruby names a cross toolchain that it does not install.
require "rbconfig"

[RbConfig::CONFIG, RbConfig::MAKEFILE_CONFIG].each do |config|
  config.transform_values! { |value| value&.gsub(/\b\w+-conda-linux-gnu-/, "") }
end
