# A jump, and so an early end of one of Enumerable's methods, clears the `$!` that `at_exit` blocks see.
def guarded; yield; ensure; $seen = $!; end
def through_ensure = guarded { return $seen }
def by_return = [1].each { return 1 if it }
def by_break = [1].each { break if it }
def by_enumerable(step) = (1..3).find { it + step == 2 }
def by_array(step) = [1, 2].any? { it + step == 2 }
def to_the_end = (1..3).all? { it > 0 }

calls = [-> { through_ensure }, -> { by_return }, -> { by_break }, -> { by_enumerable($step) }, -> { by_array($step) }, -> { to_the_end }]
$step = 0
2000.times { calls.each(&:call) }
# A Float makes the interpreter finish the iteration.
[0.0, 0].product(calls) do |step, call|
  at_exit { $step = step; call.call; p [$!, $seen] }
  at_exit { exit }
end
