# frozen_string_literal: true

module Tancho
  # Starts Tancho once a Rails application has booted, wherever Rails would start YJIT or ZJIT.
  class Railtie < ::Rails::Railtie
    # Rails enables its JIT just after these hooks. It then declines quietly, unless Tancho could not start.
    config.after_initialize do |app|
      # Before 7.2 there is no such setting, so this is the default that Rails has now.
      yjit_setting = app.config.respond_to?(:yjit) ? app.config.yjit : !(::Rails.env.development? || ::Rails.env.test?)
      options = yjit_setting.is_a?(Hash) ? yjit_setting.slice(:call_threshold, :mem_size, :stats) : {}
      zjit_setting = app.config.respond_to?(:zjit) && app.config.zjit
      Tancho.enable(**options) if yjit_setting || zjit_setting || Platform.switched_on?
    end
  end
end
