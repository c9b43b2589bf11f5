# frozen_string_literal: true

# Ruby 4.1 warns that this is experimental, which would differ from the output of the interpreter's run.
verbose = $VERBOSE
$VERBOSE = nil
GC.auto_compact = true
$VERBOSE = verbose
