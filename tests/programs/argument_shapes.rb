# frozen_string_literal: true

# Splats and keyword Hashes reach each kind of parameter as they do in the interpreter, and are copied where it copies.
class Callee
  def keywords(first, required:, constant: 1, computed: first + 1) = [first, required, constant, computed]
  def keyword_rest(*values, key: :none, **rest) = [values, key, rest.store(:changed, 1) && rest, rest.default]
  def only_rest(*values, **rest) = [values, rest.merge!(changed: 1), rest.class]
  def positional(first, options = {}) = [first, options.merge!(changed: 1), Hash.ruby2_keywords_hash?(options)]
  def refusing(*values, **nil) = values
  ruby2_keywords def delegating(*values) = [values.grep(Hash).map { Hash.ruby2_keywords_hash?(it) }, keyword_rest(*values)]
  def literal_to_builtin(first, **) = [(first * 2.5).round(half: :even), { a: first }.merge(b: 2), [].push(first, key: 1)]

  # RuboCop cannot parse these.
  class_eval <<~RUBY, __FILE__, __LINE__ + 1
    def anonymous(*, **) = keyword_rest(*, **)
    def builtin(first, **) = [first.round(**), { a: 1 }.merge(**), [first].push(**)]
  RUBY
end

class Lenient < Hash; end

FLAGGED = Hash.ruby2_keywords_hash(required: 2)
OPTIONS = [{ required: 1 }, { required: 1, computed: 5, constant: nil }, { key: 2, "text" => 3 }, { half: :up }, {}, nil,
           Hash.new(7), Lenient[required: 3], { required: 1, Object => 2 }, { required: 4 }.compare_by_identity, FLAGGED].freeze
LISTS = [[1], [1, { required: 1 }], [1, FLAGGED], [], [1, Hash.ruby2_keywords_hash({})]].freeze

def attempt
  yield
rescue ArgumentError, TypeError => e
  [e.class, e.message]
end

def repeat(site, warm_operands, operand_lists)
  warm = Array.new(12) { attempt { site.call(*warm_operands) } }.uniq
  warm + Array.new(3) { operand_lists.map { |operands| attempt { site.call(*operands) } } }.uniq
end

CALLEE = Callee.new
Callee.public_instance_methods(false).sort.each do |name|
  sites = ["1, **options", "*list", "*list, **options", "1, extra: 0, **options"].map do |arguments|
    eval("->(list, options) { CALLEE.#{name}(#{arguments}) }", binding, __FILE__, __LINE__) # ->(list, options) { CALLEE.keywords(*list) }
  end
  operand_lists = OPTIONS.map { [LISTS[0], it] } + LISTS.map { [it, OPTIONS[0]] }
  sites.each { |site| p repeat(site, [LISTS[name.size % 3], OPTIONS[name.size % 2]], operand_lists) }
end
p OPTIONS, LISTS
