# frozen_string_literal: true

# Random patterns, and subjects from the same few characters, so that many of them match.
class RegexpGenerator
  ASCII = ["a", "a", "a", "b", "b", "c", "A", "B", "k", "s", "S", "f", "i", "1", "2", "_", " ", " ", "\n", "-", ","].freeze
  # Two to four bytes, with case foldings that change the length, and the characters that fold to ASCII.
  UNICODE = %w[é É ß ẞ ſ K ﬁ İ ı σ ς Σ ǆ ǅ あ ² ٣ 😀].push("\u00a0", "\u0301").freeze
  CLASSES = ['\w', '\W', '\d', '\D', '\s', '\S', '\h', ".", ".", ".", "[ab]", "[a-c]", "[^a]", '[^\n,]', "[^b ]", '[\w-]',
             '[^\W\d]', "[[:alpha:]]", "[[:^lower:]]", "[[:space:]]", "[a-z&&[^b]]", '[\s\S]', '\R'].freeze
  UNICODE_CLASSES = ['\p{L}', '\P{Lu}', '\p{Hiragana}', "[é-ſ]", "[^éa]", "[a-é]", "[ßk]", '\p{Word}', '\X'].freeze
  ANCHORS = ["^", "$", '\A', '\z', '\Z', '\b', '\b', '\B', '\G', '\K'].freeze
  QUANTIFIERS = %w[* * * + + + ? ? {2} {3} {0} {2,} {,2} {1,3} {2,4} {0,20} {3,30} {17,}].freeze
  GROUPS = %w[( ( ( (?: (?: (?: (?> (?= (?! (?i: (?m: (?-i: (?u: (?a:].freeze
  OPTIONS = [0, 0, 0, Regexp::IGNORECASE, Regexp::MULTILINE, Regexp::IGNORECASE | Regexp::MULTILINE].freeze

  def initialize(seed)
    @random = Random.new(seed)
    @is_unicode = chance?(0.4)
    @is_binary = !@is_unicode && chance?(0.15)
    @group_count = 0
    @literals = []
  end

  # Raises RegexpError for some patterns, such as a lookbehind of variable length.
  def generate_pattern
    source = generate_alternation(@random.rand(1..3))
    Regexp.new(@is_binary ? source.b : source, pick(OPTIONS))
  end

  def generate_subject
    length = chance?(0.1) ? @random.rand(20..60) : @random.rand(9)
    alphabet = Array.new(@random.rand(2..6)) { chance?(0.4) && @literals.any? ? pick(@literals) : generate_character }
    alphabet << pick(UNICODE) if chance?(0.25)
    subject = Array.new(length) { pick(alphabet) }.join.force_encoding(Encoding::UTF_8)
    @is_binary ? subject.b : subject
  end

  private

  def pick(list) = list[@random.rand(list.size)]
  def chance?(probability) = @random.rand < probability
  def generate_character = pick(@is_unicode && chance?(0.3) ? UNICODE : ASCII)
  def generate_alternation(depth) = Array.new(pick([1, 1, 1, 2, 2, 3])) { generate_sequence(depth) }.join("|")
  def generate_sequence(depth) = Array.new(pick([0, 1, 1, 2, 2, 2, 3, 3, 4])) { generate_term(depth) }.join
  def generate_class = pick(@is_unicode && chance?(0.3) ? UNICODE_CLASSES : CLASSES)

  def generate_literal
    @literals << Array.new(pick([1, 1, 1, 2, 2, 3, 5, 9])) { generate_character }.join
    Regexp.escape(@literals.last)
  end

  def generate_term(depth)
    return pick(ANCHORS) if chance?(0.12)

    atom = generate_atom(depth)
    chance?(0.45) ? atom + pick(QUANTIFIERS) + pick(["", "", "", "?", "+"]) : atom
  end

  def generate_atom(depth)
    case @random.rand(depth.zero? ? 62 : 100)
    when 0...28 then generate_literal
    when 28...58 then generate_class
    when 58...62 then @group_count.zero? ? generate_class : generate_reference
    when 62...68 then "#{pick(%w[(?<= (?<!])}#{Array.new(pick([1, 1, 2])) { generate_fixed_sequence }.join("|")})"
    else generate_group(depth)
    end
  end

  def generate_fixed_sequence = Array.new(pick([1, 1, 2])) { pick([generate_literal, generate_class, pick(ANCHORS)]) }.join

  def generate_group(depth)
    opening = pick(GROUPS)
    @group_count += 1 if opening == "("
    "#{opening}#{generate_alternation(depth - 1)})"
  end

  def generate_reference
    group = @random.rand(1..@group_count)
    pick(["\\k<#{group}>", "\\k<#{group}>", "\\g<#{group}>", "(?(#{group})#{generate_literal}|#{generate_class})"])
  end
end
