# `break` and `return` run each `ensure` on their way once, in order, whatever the clause goes on to do.
class Ledger
  attr_reader :log

  def initialize = (@log = []; @depth = 0)

  def nested(step)
    @depth += 1
    [1, begin; yield; ensure; @depth += step; @log << :inner; end]
  ensure
    @log << [@depth, $!]
  end

  def overriding(how)
    yield
  ensure
    return :overridden if how == :return
    raise "in the clause" if how == :raise
    @log << caller(0, 3) if how == :trace
    @log << binding.local_variables if how == :binding
    GC.start if how == :collect
  end

  def by_return(n, step) = (nested(step) { return [n, 0.5 * n] if n.odd? }; :end)
  def by_break(n, step) = [:before, nested(step) { break "#{n}" if n.odd? }]
  def by_lambda(n, step) = [-> { nested(step) { return n if n.odd? }; :end }.call, -> { begin; break n; ensure; n += step; end }.call, n]
  def twice(n, step) = nested(step) { nested(step) { [1, 2].each { return it + n } } }
  def over_hash(hash, step) = [nested(step) { hash.each { |key, _| return [key] } }]
  def in_hash(hash, step) = hash.each_value { |value| nested(step) { return value } }
  def overridden(how) = [overriding(how) { return [how] }, :went_on]

  def own(n, step)
    total = 0
    3.times do |i|
      total += 1
      return total if i == n
    ensure
      2.times { total += step }
    end
  ensure
    @log << total
  end

  def rescuing(n, step)
    raise "outer"
  rescue
    by_return(n, step)
  end

  def all(n, step)
    hash = { a: 1, b: 2 }
    results = [by_return(n, step), by_break(n, step), by_lambda(n, step), twice(n, step), own(n, step)]
    [*results, over_hash(hash, step), in_hash(hash, step), hash[:c] = 3, rescuing(n, step), log]
  end
end

def attempt
  yield
rescue => e
  [e.message, e.backtrace.first(3), e.cause]
end

p Array.new(1500) { Ledger.new.all(it % 4, -1) }.uniq
p([0.5, 2**62, nil, -1].map { |step| attempt { Ledger.new.all(1, step) } })
p Array.new(1500) { Ledger.new.overridden(:quiet) }.uniq
%i[return raise trace binding collect quiet].each { |how| p Array.new(30) { Ledger.new.then { [attempt { it.overridden(how) }, it.log] } }.uniq }

def looping(limit)
  turns = 0
  Ledger.new.nested(1) { return turns if turns == limit } while (turns += 1)
ensure
  puts turns
end
p looping(5000)

def long(ledger)
  turn = 0
  loop { ledger.nested(1) { return turn if (turn += 1) == 5000 } }
end
p long(Ledger.new)
