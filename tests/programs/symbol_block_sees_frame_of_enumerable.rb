# A method that a Symbol block names sees the same calling frames in an inlined Enumerable method.
class Probe
  alias name __method__
  alias called __callee__
  public :name, :called
  def trail = caller_locations(0, 4).map(&:label)
end

def names(list) = [list.flat_map(&:name), list.collect_concat(&:called), list.map(&:name), list.group_by(&:name).keys]
def trails(list) = list.filter_map(&:trail)
def own_names = [__method__, __callee__, [1].flat_map { [__method__, __callee__] }, public_send(:__method__)]
alias other_names own_names
public :__method__

def numbers(list)
  [list.inject(&:+), list.max_by(&:abs), list.partition(&:even?), (1..4).select(&:odd?), (1..4).sum(&:succ)]
rescue StandardError => e
  [e.class, e.backtrace_locations.map(&:label).first(4)]
end

list = [Probe.new]
p Array.new(3000) { [names(list), trails(list), other_names, numbers([1, -5, 2])] }.uniq
p numbers([1, 0.5]), numbers([1, nil]), numbers([2**70, 1]), [Kernel].flat_map(&:__method__), __method__
