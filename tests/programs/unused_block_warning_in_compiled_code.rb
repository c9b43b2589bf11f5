# A block passed to a method that ignores it is warned of, even if the call first runs in compiled code.
$VERBOSE = true
Warning[:strict_unused_block] = true
def Warning.warn(message, **) = puts(message[/the block passed to \S+/])
def plain = 1
def maybe(flag) = flag ? plain {} : 0
1000.times { |turn| maybe(turn > 500) }
puts "done"
