# frozen_string_literal: true

# Ruby versions of the cfuncs that call back into Ruby, so that the compiler can inline both them and their blocks.
#
# This file is compiled but never loaded, and defines no method. Every call in it becomes the primitive of that name in
# vm/src/self_hosted/builtins.rs, which no program can redefine. A method here may use only those, locals, branches and
# `yield`, and must end with `finish`. Those that use `start`, `after`, `limit` and `at` serve Arrays, Hashes, Sets,
# Ranges of fixnums, the bytes of Strings and `times`. `limit` is called in every iteration because the block may resize
# the receiver. `yield_kind` says what to yield for each index: it is the number of a `YieldKind`, or that kind's data.

# All the others share its `ensure` clause, which releases a lock, a `catch`, or a Hash or Set that is being iterated.
def unwinding
  nil.finish
ensure
  abandon
end

# The frame of a method that works through another, whose call the `nil` stands for.
def stub_frame
  nil.finish
end

def each(yield_kind)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    yield at(index, yield_kind)
    index = after(index, yield_kind)
  end
  finish
end

# It is apart from `each` because its loop can be entered, by code that knows what it counts through.
def each_in_range
  number = start(nil)
  while number.below?(limit(nil))
    yield number
    number = number.plus(1)
  end
  finish
end

def step_in_range(stride)
  number = start(nil)
  while number.below?(limit(nil))
    yield number
    number = number.plus(stride)
  end
  finish
end

def reverse_each(yield_kind)
  index = limit(yield_kind)
  while start(yield_kind).below?(index)
    index = index.minus(1)
    yield at(index, yield_kind)
    index = limit(yield_kind) if limit(yield_kind).below?(index)
  end
  finish
end

def each_with_index(yield_kind)
  counter = 0
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    yield at(index, yield_kind), counter
    counter = counter.plus(1)
    index = after(index, yield_kind)
  end
  finish
end

def each_with_index_from(yield_kind, counter)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    yield at(index, yield_kind), counter
    counter = counter.plus(1)
    index = after(index, yield_kind)
  end
  finish
end

def each_with_object(yield_kind, memo)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    yield at(index, yield_kind), memo
    index = after(index, yield_kind)
  end
  memo.finish
end

def map(yield_kind)
  result = size_hint.empty_array
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    result.push(yield(at(index, yield_kind)))
    index = after(index, yield_kind)
  end
  result.finish
end

def map_in_place(yield_kind)
  index = 0
  while index.below?(limit(yield_kind))
    store(index, yield(at(index, yield_kind)))
    index = index.plus(1)
  end
  finish
end

def map_with_index(yield_kind)
  result = size_hint.empty_array
  counter = 0
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    result.push(yield(at(index, yield_kind), counter))
    counter = counter.plus(1)
    index = after(index, yield_kind)
  end
  result.finish
end

def map_with_index_from(yield_kind, counter)
  result = size_hint.empty_array
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    result.push(yield(at(index, yield_kind), counter))
    counter = counter.plus(1)
    index = after(index, yield_kind)
  end
  result.finish
end

def flat_map(yield_kind)
  result = 0.empty_array
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    result.push_flattened(yield(at(index, yield_kind)))
    index = after(index, yield_kind)
  end
  result.finish
end

def filter_map(yield_kind)
  result = 0.empty_array
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    value = yield at(index, yield_kind)
    result.push(value) if value
    index = after(index, yield_kind)
  end
  result.finish
end

def select(yield_kind)
  result = 0.empty_array
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    element = at(index, yield_kind)
    result.push(element) if yield element
    index = after(index, yield_kind)
  end
  result.finish
end

# Array#select takes what is at the index after the block has run.
def select_again(yield_kind)
  result = size_hint.empty_array
  index = 0
  while index.below?(limit(yield_kind))
    result.push(index.below?(limit(yield_kind)) ? at(index, yield_kind) : nil) if yield at(index, yield_kind)
    index = index.plus(1)
  end
  result.finish
end

def reject(yield_kind)
  result = 0.empty_array
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    element = at(index, yield_kind)
    result.push(element) unless yield element
    index = after(index, yield_kind)
  end
  result.finish
end

def partition(yield_kind)
  kept = 0.empty_array
  rest = 0.empty_array
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    element = at(index, yield_kind)
    (yield(element) ? kept : rest).push(element)
    index = after(index, yield_kind)
  end
  2.empty_array.push(kept).push(rest).finish
end

def group_by(yield_kind)
  groups = 0.empty_hash
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    element = at(index, yield_kind)
    groups.group(yield(element), element)
    index = after(index, yield_kind)
  end
  groups.finish
end

def to_h(yield_kind)
  result = 0.empty_hash
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    result.store_pair(yield(at(index, yield_kind)), nil)
    index = after(index, yield_kind)
  end
  result.finish
end

# The errors of Array#to_h say where the bad pair is.
def to_h_by_position(yield_kind)
  result = size_hint.empty_hash
  index = 0
  while index.below?(limit(yield_kind))
    result.store_pair(yield(at(index, yield_kind)), index)
    index = index.plus(1)
  end
  result.finish
end

# These three step through a copy, so the block may add keys to the receiver.
def transform_values
  copy = copy_pairs
  index = copy.start(nil)
  while index.below?(copy.limit(nil))
    _, value = copy.at(index, nil)
    copy.store_value(index, yield(value))
    index = copy.after(index, nil)
  end
  copy.release.finish
end

def select_pairs
  copy = copy_pairs
  rejected = 0.empty_array
  index = copy.start(nil)
  while index.below?(copy.limit(nil))
    key, value = copy.at(index, nil)
    rejected.push(index) unless yield key, value
    index = copy.after(index, nil)
  end
  copy.delete_indices(rejected).release.finish
end

def reject_pairs
  copy = copy_pairs
  rejected = 0.empty_array
  index = copy.start(nil)
  while index.below?(copy.limit(nil))
    key, value = copy.at(index, nil)
    rejected.push(index) if yield key, value
    index = copy.after(index, nil)
  end
  copy.delete_indices(rejected).release.finish
end

def count(yield_kind)
  found = 0
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    found = found.plus(1) if yield at(index, yield_kind)
    index = after(index, yield_kind)
  end
  found.finish
end

def any(yield_kind)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    return true.early.finish if yield at(index, yield_kind)

    index = after(index, yield_kind)
  end
  false.finish
end

def all(yield_kind)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    return false.early.finish unless yield at(index, yield_kind)

    index = after(index, yield_kind)
  end
  true.finish
end

def none(yield_kind)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    return false.early.finish if yield at(index, yield_kind)

    index = after(index, yield_kind)
  end
  true.finish
end

def find(yield_kind)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    element = at(index, yield_kind)
    return element.early.finish if yield element

    index = after(index, yield_kind)
  end
  nil.finish
end

def index(yield_kind)
  index = 0
  while index.below?(limit(yield_kind))
    return index.finish if yield at(index, yield_kind)

    index = index.plus(1)
  end
  nil.finish
end

def inject(yield_kind)
  return nil.finish unless start(yield_kind).below?(limit(yield_kind))

  memo = at(start(yield_kind), yield_kind)
  index = after(start(yield_kind), yield_kind)
  while index.below?(limit(yield_kind))
    memo = yield memo, at(index, yield_kind)
    index = after(index, yield_kind)
  end
  memo.finish
end

def inject_from(yield_kind, memo)
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    memo = yield memo, at(index, yield_kind)
    index = after(index, yield_kind)
  end
  memo.finish
end

def sum(yield_kind)
  total = 0
  error = nil
  index = start(yield_kind)
  while index.below?(limit(yield_kind))
    term = yield at(index, yield_kind)
    error, total = total.sum_error(term, error), total.sum_total(term, error)
    index = after(index, yield_kind)
  end
  total.sum_result(error).finish
end

def min_by(yield_kind)
  best = least = nil
  index = first = start(yield_kind)
  while index.below?(limit(yield_kind))
    element = at(index, yield_kind)
    key = yield element
    best, least = element, key if first.below?(index) ? key.precedes?(least) : true
    index = after(index, yield_kind)
  end
  best.finish
end

def max_by(yield_kind)
  best = most = nil
  index = first = start(yield_kind)
  while index.below?(limit(yield_kind))
    element = at(index, yield_kind)
    key = yield element
    best, most = element, key if first.below?(index) ? key.follows?(most) : true
    index = after(index, yield_kind)
  end
  best.finish
end

def upto(last)
  number = self
  until last.below?(number)
    yield number
    number = number.plus(1)
  end
  finish
end

def downto(last)
  number = self
  until number.below?(last)
    yield number
    number = number.minus(1)
  end
  finish
end

def step(last, stride)
  number = self
  until last.below?(number)
    yield number
    number = number.plus(stride)
  end
  finish
end

def new_array(size)
  result = size.empty_array
  index = 0
  while index.below?(size)
    result.push(yield(index))
    index = index.plus(1)
  end
  result.finish
end

def less(other) = order(other).sign(self, other).below?(0).finish
def at_most(other) = order(other).sign(self, other).below?(1).finish
def greater(other) = 0.below?(order(other).sign(self, other)).finish
def at_least(other) = -1.below?(order(other).sign(self, other)).finish

def between(low, high)
  return false.finish if order(low).sign(self, low).below?(0)

  order(high).sign(self, high).below?(1).finish
end

# Neither limit may be nil.
def clamp(low, high)
  raise_misordered if 0.below?(low.order(high).sign(low, high))
  relation = order(low).sign(self, low)
  return low.finish if relation.below?(0)
  return finish if relation.below?(1)

  (0.below?(order(high).sign(self, high)) ? high : self).finish
end

# `Hash#fetch`, once the key is known to be absent.
def fetch_absent(key) = yield(key).finish

# The receiver has been locked.
def synchronize = yield.unlock.finish

# `throw` finds `label` in the VM's tag that `_claim` stands for.
def catch(label, _claim) = yield(label).finish
