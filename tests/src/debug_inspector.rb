# frozen_string_literal: true

require "fiddle"

# The C API through which debuggers look at other frames.
module DebugInspector
  WORD = Fiddle::TYPE_UINTPTR_T

  class << self
    # The label and the Integer locals of each frame.
    def frames
      found = nil
      callback = Fiddle::Closure::BlockCaller.new(WORD, [WORD, WORD]) do |context, _|
        found = describe(context)
        0
      end
      call(:open, callback.to_i, 0)
      found
    end

    private

    def describe(context)
      call(:backtrace_locations, context).each_with_index.map do |location, depth|
        scope = call(:frame_binding_get, context, depth)
        locals = scope&.local_variables&.to_h { |name| [name, scope.local_variable_get(name)] }
        "#{location.label} #{locals&.select { |_, value| value.is_a?(Integer) }}"
      end
    end

    def call(name, *arguments)
      address = Fiddle::Handle::DEFAULT["rb_debug_inspector_#{name}"]
      Fiddle.dlunwrap(Fiddle::Function.new(address, [WORD] * arguments.size, WORD, need_gvl: true).call(*arguments))
    end
  end
end
