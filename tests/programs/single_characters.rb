# Characters that are never allocated act as the Strings that they stand for, in any encoding.
def classify(text)
  kept = +""
  kinds = text.each_char.map do |character|
    kept << character unless character == "," || ";" == character || character == "ab"
    case character
    when "a", "b" then :early
    when "ab", "é" then :long
    when 97, :a then :never
    else character.ord
    end
  end
  [kinds, kept, kept.encoding, kept.valid_encoding?]
end

def indexed(text, index)
  character = text[index]
  [character == "a", character == text[0], character&.encoding, character]
end

def changed(text)
  character = text[0]
  character << "!" if character == "a"
  [character == "a", character, character.frozen?]
end

def stored(list) = (list + [nil, :a]).count { |character| character == "a" || list[0] == character }

def grown(start, piece)
  text = start.dup
  copies = Array.new(60) { (text << piece).dup }
  [text, text.valid_encoding?, text.ascii_only?, copies.sum(&:bytesize)]
end

def look(text)
  [-> { classify(text) }, -> { indexed(text, 1) }, -> { changed(text) }, -> { stored(text.chars + [text, ""]) },
   -> { grown(text, "a") }, -> { grown(text, text) }, -> { grown(text, 98) }].map do |step|
    step.call
  rescue StandardError => e
    [e.class, e.message]
  end
end

p Array.new(1500) { |turn| look(turn.even? ? "ab,c;" : "cab#{turn % 2}") }.uniq
p indexed("ab", -1), indexed("ab", 2), indexed("", 0)
["aé,", "a\xffb", "\xe2\x82", "ab".b, "ab".encode("US-ASCII"), "ab".encode("UTF-16LE"), "a".dup.force_encoding("UTF-16LE"),
 "aあ".encode("Shift_JIS"), "a" * 700, ""].each { |text| p Array.new(200) { look(text) }.uniq.inspect.sum }
