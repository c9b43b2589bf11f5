AllCops:
  # The newest that Debian 12's RuboCop parses. The entry point must be readable by old Rubies anyway.
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

Metrics/MethodLength:
  CountAsOne: [array, hash, heredoc]

Style/ParallelAssignment:
  Exclude:
    # A self-hosted builtin updates a pair of locals as one step.
    - vm/lib/tancho/self_hosted.rb
