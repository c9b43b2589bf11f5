# frozen_string_literal: true

# Objects and classes as keys, whose `hash` is `Kernel#hash` until it is overridden.
Plain = Class.new
Named = Class.new do
  def hash = 1
  def eql?(other) = other.is_a?(Named)
end
KEYS = [Plain.new, Plain.new, String, Comparable, Named.new, :symbol, "text", Plain.new.freeze].freeze
TABLES = [{}, KEYS.first(3).to_h { [it, 1] }, [*KEYS, *1..20].to_h { [it, 2] }, KEYS.to_h { [it, 3] }.compare_by_identity].freeze
SETS = [Set[*KEYS.first(4)], Set[*KEYS].compare_by_identity].freeze

class Indifferent < Hash
  def default(key = nil) = [:default, key.class]
  def [](key) = super(key.is_a?(Symbol) ? key.name : key)
  def key?(key) = super(key.is_a?(Symbol) ? key.name : key)
end
INDIFFERENT = Indifferent["symbol" => 4, String => 5]

def look_up(key)
  counts = Hash.new(0)
  2.times { counts[key] += 1 }
  [TABLES.map { [it[key], it.key?(key), it.fetch(key, :absent)] }, SETS.map { it.include?(key) }, counts.values,
   INDIFFERENT[key], INDIFFERENT.key?(key)]
end

def run_all = [*KEYS, Plain.new, Named.new].map { look_up(it) }

first_id = Object.new.object_id
p Array.new(70) { run_all }.uniq
# A lookup gives its key an ID only if it needs a hash code.
p Object.new.object_id - first_id
Plain.define_method(:hash) { 2 }
String.define_singleton_method(:hash) { 3 }
TABLES.each(&:rehash)
SETS.each(&:reset)
INDIFFERENT.rehash
p run_all
