# frozen_string_literal: true

require "strscan"
require_relative "../src/wait_for_compiler"

# The methods that take a Regexp, with the operands and blocks for which they must do as the VM does.
class Text < String; end

WORD = /(\w)(\w*)/
SUBJECTS = ["ab cd", +"ab cd", Text.new("ab cd"), "", "é ab", "ab \xFF".b, "ab \xFF", "ab".encode("US-ASCII"), "ab".encode("UTF-16LE"),
            "é ab".encode("ISO-8859-1"), "#{"x" * 300} #{"y" * 700}", :"ab cd", nil, 12].freeze

def describe(value)
  case value
  when String then [value.class, value.b[0, 20], value.bytesize, value.encoding, value.valid_encoding?, value.frozen?]
  when Array then value.map { describe(it) }
  when MatchData then [value.regexp, value.byteoffset(0), value.offset(value.size - 1), describe([value.string, *value])]
  else value
  end
end

def observe
  describe(yield)
rescue StandardError => e
  [e.class, e.message.b[0, 60], e.backtrace_locations.first.label]
end

def find_once(subject)
  [observe { [WORD =~ subject, $1, $&, $3, $~] }, observe { [WORD === subject, Regexp.last_match(2), Regexp.last_match] },
   observe { [WORD.match?(subject), subject.match?(WORD), $~] }, observe { [subject.match(WORD), $~.string.equal?(subject)] },
   observe { WORD.match(subject) { it[1] } }, observe { [subject[WORD], subject[WORD, 2], subject[WORD, 7], subject[WORD, -1]] },
   observe { /(?<a>x)|(?<a>b)(?<b>c)?/.match(subject).then { [it[:a], it["b"], it[0], it[:c]] } }]
end

def find_all(subject)
  [observe { [subject.scan(WORD), $~] }, observe { [subject.scan(/\b/), subject.scan(/z/), $~] },
   observe { [subject.scan(WORD) { "inner" =~ /n+/ }.equal?(subject), $~] }, observe { subject.scan(WORD) { break $2 } },
   observe { [subject.split(/( )|x/), subject.split(/ /), subject.split(//).size, subject.split(/d|b/, -1), subject.split(WORD, 2), $~] }]
end

def substitute(subject)
  [observe { [subject.sub(WORD, '\2\1'), $~, $~&.string.equal?(subject)] }, observe { [subject.gsub(WORD, '\k<1>'), $~] },
   observe { [subject.gsub(WORD, "é"), $~] }, observe { subject.gsub(WORD, "\xFF".b) }, observe { subject.gsub(/(?<a>a)/, '\1\\') },
   observe { subject.gsub(WORD, "ab" => 1, "cd" => "é") }, observe { subject.gsub(WORD, Hash.new { |_, key| $2 + key }) },
   observe { [subject.gsub(WORD) { $1 == "a" ? :symbol : "é".encode("ISO-8859-1") }, $~] }, observe { subject.gsub(WORD).size },
   observe { [subject.gsub(/z/, ""), subject.sub(/z/) { 1 }, $~] }, observe { subject.gsub!(/z/, "") }, observe { subject.sub(/z/, 1) },
   observe { subject.dup.then { [it.gsub!(WORD, '<\0>'), it, $~] } }, observe { subject.dup.then { [it.sub!(WORD, ""), it, $~] } }]
end

def modify_while_matching
  [observe { (text = +"ab cd").gsub(WORD) { text << "x" } }, observe { (text = +"ab cd").scan(WORD) { text.clear } },
   observe { [(text = +"ab cd").gsub(WORD) { text.setbyte(4, 45) }, $~] }, observe { [(text = +"ab cd").scan(WORD) { text.freeze }, $~] }]
end

class Table < String
  def to_hash = { "a" => "from a Hash" }
end

def use_unusual_operands
  [observe { "abc".gsub(/a/) { "x".encode("UTF-16LE") } }, observe { "ab".sub(/a/, Table.new("x")) },
   observe { (text = +"é").gsub(/x*/) { text.force_encoding("BINARY") && "-" } },
   observe { (text = +"ab" << "ab" * 30).gsub(/a/) { text.sub!(/b/, "c") && "x" } },
   observe { (text = "a#{"b" * 2000}").scan(/a/) { text.gsub!(/zz/, "") } }]
end

# Onigmo's results for these depend on its release, or on the positions that it does not try.
def match_corner_cases
  [["cab", /(?<=\Ka)b/], ["\u212Ak", /(.)\1/i], ["aſſ\nfa", /ſ?\nfa/i], ["ß2\na", /(?<=ß2\na|x)/i], [" ab", /\b.*/m],
   ["abab x", /(xa{17,}?|ab|){2}\b/], ["bß", /x|[a-c]{1,3}S{2,4}/i], ["ab", /(?:(?=(.))a??){2}\b/]].map do |subject, pattern|
    pattern.match(subject)&.then { |found| Array.new(found.size) { found.byteoffset(it) } }
  end << /.\s{3}\z/.match("ab   ", 2)&.offset(0)
end

# The same name has another index in each Regexp, and a new Regexp can have the address of an old one.
def read_named_groups
  Array.new(4) { |index| Regexp.new("#{"(?<a#{index}>.)" * index}(?<name>.)").match("wxyz")[:name] }
end

# A MatchData that the program has seen is never reused.
def keep_matches = Array.new(3) { |index| "a#{index}" =~ WORD && (index.odd? ? $2 : $~) }

def scan(subject, fixed_anchor)
  scanner = StringScanner.new(subject, fixed_anchor:)
  [scanner.check(WORD), scanner.exist?(/ /), scanner.skip("a"), scanner.size, scanner.match?(/\A./), scanner.scan_until(/(?<space> )/),
   scanner.pre_match, scanner[0], scanner.named_captures.keys, scanner.check_until(/\z/), scanner.scan(/z/), scanner.matched?,
   scanner.skip_until(/./), scanner.pos]
end

results = Array.new(3) do
  wait_for_compiler
  Array.new(25) do
    SUBJECTS.map { |subject| [find_once(subject), find_all(subject), substitute(subject), [true, false].map { |it| observe { scan(subject, it) } }] } +
      [modify_while_matching, use_unusual_operands, match_corner_cases, read_named_groups, describe(keep_matches)]
  end.uniq
end
results.flatten(1).uniq.each { |rows| rows.each { p it } }
