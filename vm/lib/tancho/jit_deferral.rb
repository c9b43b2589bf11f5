# frozen_string_literal: true

module Tancho
  # With TANCHO=lazy, defers a booting Rails application's call of RubyVM::YJIT.enable or RubyVM::ZJIT.enable until
  # Tancho.enable, since neither can be turned off again. A Railtie could not do this: Tancho may be required before
  # Rails is.
  module JITDeferral
    # Prepended to the singleton classes of RubyVM::YJIT and RubyVM::ZJIT.
    module Hook
      def enable(**options)
        JITDeferral.defer_enable(self, options) ? false : super
      end
    end

    class << self
      # Why Tancho could not run when Rails requested another JIT. A later check would report that JIT as the cause.
      attr_reader :unsupported_reason

      def install_hook
        @active = true
        RubyVM::YJIT.singleton_class.prepend(Hook) if defined?(RubyVM::YJIT.enable)
        RubyVM::ZJIT.singleton_class.prepend(Hook) if defined?(RubyVM::ZJIT.enable)
      end

      # Saves a call of +jit+.enable with +options+. Returns false if +jit+ should start now instead.
      def defer_enable(jit, options)
        return false unless @active && !Native.running? && rails_booting?

        @unsupported_reason ||= Native.unsupported_reason(Platform.probe_objects)
        return false if @unsupported_reason

        @deferred_call ||= [jit, options]
        true
      end

      # Stops deferring, and makes the first call that was deferred.
      def resume_enable
        @active = false
        jit, options = @deferred_call
        jit&.enable(**options)
      end

      private

      def rails_booting?
        defined?(::Rails.application.initialized?) && !::Rails.application.initialized?
      end
    end

    @active = false
    @deferred_call = @unsupported_reason = nil
  end
  private_constant :JITDeferral
end
