# frozen_string_literal: true

# Tancho sits where ZJIT would, so ZJIT's own methods would look for state that was never set up. From here on ZJIT and
# YJIT answer as they do when they are off, and quietly decline to start.
{
  ZJIT: { enabled?: false, enable: false, stats_enabled?: false, trace_exit_locations_enabled?: false, stats: nil,
          stats_string: "", reset_stats!: nil, assert_compiles: nil, "max_compile_time_ns=": nil },
  YJIT: { enable: false }
}.each do |name, answers|
  next unless RubyVM.const_defined?(name, false)

  jit = RubyVM.const_get(name).singleton_class
  answers.each do |method, answer|
    next unless jit.method_defined?(method)

    # `method_defined?` with false misses a method that a prepended module overrides.
    jit.remove_method(method) if jit.instance_methods(false).include?(method)
    jit.class_eval("def #{method}(*, **); #{answer.inspect}; end", __FILE__, __LINE__) # def enable(*, **); false; end
  end
end
