# A TracePoint that is enabled inside a call sees the value that a block returns from it, however the call was made.
EVENTS = []
TRACE = TracePoint.new(:return, :b_return) { EVENTS << [it.method_id, it.return_value] if it.path == __FILE__ }

def yield_once = yield

class Finder
  def find(traces, *) = (TRACE.enable if traces; yield_once { return 42 })
  def method_missing(_name, traces, *) = (TRACE.enable if traces; yield_once { return 43 })
  def respond_to_missing?(*) = true
  define_method(:find_by_bmethod) { |traces| TRACE.enable if traces; yield_once { return 44 } }
end

class DerivedFinder < Finder
  def find(...) = super # rubocop:disable Lint/UselessMethodDefinition
  def find_by_bmethod(traces) = [1].each { return super(traces) }
  def absent(traces) = super # rubocop:disable Lint/UselessMethodDefinition
end

FINDER = Finder.new
DERIVED = DerivedFinder.new
LAMBDA = ->(traces) { TRACE.enable if traces; yield_once { return 45 } }
CONVERTIBLE = Object.new.tap { def it.to_proc = proc {} }

def forward(...) = FINDER.find(...)
def forward_to_missing(...) = FINDER.absent(...)
def forward_to_send(...) = FINDER.send(...)
def forward_to_lambda(...) = LAMBDA.call(...)
def yield_splat(*args) = yield(*args)

CALLS = [
  ->(traces) { FINDER.find(traces) },
  ->(traces) { FINDER.absent(traces) },
  ->(traces) { FINDER.find_by_bmethod(traces) },
  ->(traces) { FINDER.find(traces, &CONVERTIBLE) },
  ->(traces) { FINDER.absent(traces, &CONVERTIBLE) },
  ->(traces) { FINDER.send(:find, traces, &CONVERTIBLE) },
  ->(traces) { DERIVED.find(traces) },
  ->(traces) { DERIVED.find_by_bmethod(traces) },
  ->(traces) { DERIVED.absent(traces) },
  ->(traces) { forward(traces) },
  ->(traces) { forward_to_missing(traces) },
  ->(traces) { forward_to_send(:find, traces) },
  ->(traces) { forward_to_lambda(traces) },
  ->(traces) { yield_splat(traces, &LAMBDA) },
  ->(traces) { yield_splat(FINDER, traces, &:find) }
].freeze

# Tracing invalidates all code and stays in the bytecode, so each call is traced in a process of its own.
$stdout.sync = true
600.times { CALLS.each { it.call(false) } }
CALLS.each do |call|
  pid = fork do
    call.call(true)
    TRACE.disable
    p EVENTS
    exit!
  end
  Process.wait(pid)
end
