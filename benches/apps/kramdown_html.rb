# Kramdown converts Markdown articles to HTML: headings, emphasis, links, nested
# lists, tables, quotes, code, footnotes and a table of contents.
require_relative "../harness/workload"
require "zlib"
require "kramdown"

RNG = Random.new(24)
WORDS = Array.new(500) { Array.new(RNG.rand(2..9)) { (97 + RNG.rand(26)).chr }.join }
def words(count) = Array.new(count) { WORDS.sample(random: RNG) }.join(" ")

def phrase
  case RNG.rand(22)
  when 0 then "*#{words(2)}*"
  when 1 then "**#{words(2)} _#{words(1)}_**"
  when 2 then "`#{words(1)}(a < b)`"
  when 3 then "[#{words(2)}](/#{words(1)} \"#{words(2)}\")"
  when 4 then "[#{words(2)}][ref#{RNG.rand(3)}]"
  when 5 then "\"#{words(3)}\" -- it's #{words(1)}..."
  when 6 then "#{words(1)}[^note#{RNG.rand(3)}]"
  when 7 then "<kbd>#{words(1)}</kbd> &amp; HTML"
  else words(RNG.rand(2..6))
  end
end

def sentence = "#{words(1).capitalize} #{Array.new(RNG.rand(2..4)) { phrase }.join(" ")}."
def paragraph = Array.new(RNG.rand(2..5)) { sentence }.join("\n")

def list(depth = 0)
  marker = RNG.rand(2) == 0 ? "*  " : "1. "
  Array.new(RNG.rand(2..4)) do
    item = "#{"    " * depth}#{marker} #{sentence}"
    depth < 2 && RNG.rand(4) == 0 ? "#{item}\n#{list(depth + 1)}" : item
  end.join("\n")
end

def table
  row = -> { "| #{words(2)} | #{phrase} | #{RNG.rand(1000)} |" }
  [row.call, "|:--|:-:|--:|", *Array.new(RNG.rand(2..5)) { row.call }].join("\n")
end

def block
  case RNG.rand(12)
  when 0, 1 then list
  when 2 then table
  when 3 then paragraph.gsub(/^/, "> ")
  when 4 then "~~~ ruby\n#{Array.new(4) { "#{words(1)} = #{words(1)} && #{RNG.rand(99)}" }.join("\n")}\n~~~"
  when 5 then "#{words(2)}\n: #{sentence}"
  when 6 then "#{paragraph}\n{: .note}"
  else paragraph
  end
end

DOCUMENTS = Array.new(14) do
  sections = Array.new(6) { |n| ["#{"#" * (2 + (n % 2))} #{words(3)}", *Array.new(RNG.rand(3..6)) { block }] }
  definitions = Array.new(3) { |n| ["[ref#{n}]: /#{words(1)}/#{n}", "[^note#{n}]: #{words(8)}"] }
  ["# #{words(4)}", "* contents\n{:toc}", sections, definitions, "*[HTML]: Hypertext Markup Language\n"].join("\n\n")
end

workload do
  DOCUMENTS.inject(0) do |crc, source|
    Zlib.crc32(Kramdown::Document.new(source, syntax_highlighter: nil, math_engine: nil).to_html, crc)
  end
end
