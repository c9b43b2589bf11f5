# `dup` keeps all that an Array or Hash has, and shares nothing that can change.
def copy_of_array(array) = array.dup
def copy_of_hash(hash) = hash.dup

def facts(copy)
  copy.is_a?(Hash) ? copy[:added] = copy[:absent] : copy << :added
  [copy, copy.frozen?, copy.instance_variables, copy.is_a?(Hash) && Hash.ruby2_keywords_hash?(copy)]
end

def look
  arrays = [[], [1, 2].freeze, (1..200).to_a, [1].tap { _1.instance_variable_set(:@tag, 1) }]
  hashes = [{}, { a: 1 }.freeze, (1..20).to_h { [_1, _1] }, Hash.new(5), Hash.new { |_, key| [key] },
            { a: 1 }.compare_by_identity, {}.compare_by_identity, Hash.ruby2_keywords_hash({ a: 1 })]
  [arrays.map { facts(copy_of_array(_1)) }, hashes.map { facts(copy_of_hash(_1)) },
   hashes.map { copy_of_hash(_1).compare_by_identity? }, arrays, hashes]
end

p Array.new(300) { look.inspect }.uniq
[Array, Hash].each { |type| type.prepend(Module.new { private def initialize_copy(_) = self }) }
p look
