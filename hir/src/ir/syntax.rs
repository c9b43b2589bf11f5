//! Derives the text form and the GC references of an enum from its variants, so that the three cannot disagree.

/// Implements `Print`, `Parse` and `References` for an enum. The type of each field must implement all three.
///
/// A variant is written `Name(field, field)`. `as "prefix" "suffix"` replaces the text around its fields.
macro_rules! derive_syntax {
    ($enum:ty { $($name:ident $(($($field:ident),*))? $(as $prefix:literal $suffix:literal)?;)* }) => {
        #[allow(unused_variables, reason = "an enum may have no fields")]
        const _: () = {
            use $crate::ir::{Function, parse::*, print::*, references::*};

            impl Print for $enum {
                fn print(self, function: &Function) -> String {
                    match self {$(
                        Self::$name $(($($field),*))? => {
                            let (prefix, suffix) =
                                derive_syntax!(@affixes $name $(($($field)*))? $(as $prefix $suffix)?);
                            let fields: &[String] = &[$($($field.print(function)),*)?];
                            format!("{prefix}{}{suffix}", fields.join(", "))
                        }
                    )*}
                }
            }

            impl Parse for $enum {
                fn parse(parser: &mut Parser) -> Option<Self> {
                    None$(.or_else(|| {
                        let affixes = derive_syntax!(@affixes $name $(($($field)*))? $(as $prefix $suffix)?);
                        parser.parse_variant(affixes, |fields| {
                            $($(let $field = fields.parse_next()?;)*)?
                            Some(Self::$name $(($($field),*))?)
                        })
                    }))*
                }
            }

            impl References for $enum {
                fn for_each_reference(self, visit: &mut impl FnMut(Reference)) {
                    match self {
                        $(Self::$name $(($($field),*))? => { $($($field.for_each_reference(visit);)*)? })*
                    }
                }
            }
        };
    };
    (@affixes $name:ident $fields:tt as $prefix:literal $suffix:literal) => { ($prefix, $suffix) };
    (@affixes $name:ident $fields:tt) => { (concat!(stringify!($name), "("), ")") };
    (@affixes $name:ident) => { (stringify!($name), "") };
}

pub(super) use derive_syntax;

use super::{FrameKind, Op};
use crate::host::{Assumption, Storage};
use crate::types::Range;

derive_syntax!(FrameKind { Root; Method; Block; Lambda; BlockMethod; Clause; C; });
derive_syntax!(Storage { Embedded; Overflowed; Extended; Apart; });
derive_syntax!(Assumption {
    Method(entry);
    Constant(name);
    Operator(operator);
    NoSingletons(class);
    Allocator(class);
    NoEscape(iseq);
});

/// Shorter spellings of two frequent instructions.
pub const ALIASES: [(Op, &str); 2] = [(Op::Within(Range::FIXNUM), "FitsFixnum"), (Op::TRUTHY, "Truthy")];

/// The length of the token at the start of `text`, or `None` if a quote or bracket in it is not closed.
///
/// A token ends at a space, a comma, a semicolon or a closing bracket, unless that is in quotes or brackets.
pub fn token_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match (character, quote) {
            ('\\', Some(_)) => _ = characters.next(),
            (_, Some(open)) => quote = (character != open).then_some(open),
            ('"' | '`', None) => quote = Some(character),
            ('(' | '[' | '{', None) => depth += 1,
            (' ' | ',' | ';' | ')' | ']' | '}', None) if depth == 0 => return Some(index),
            (')' | ']' | '}', None) => depth -= 1,
            _ => {}
        }
    }
    (depth == 0 && quote.is_none()).then_some(text.len())
}

/// Whether `name` reads back as one name, and not as a value or a literal. Other names are written in backticks.
pub fn is_bare_name(name: &str) -> bool {
    let is_reserved = match name.as_bytes() {
        [] | b"_" | b"nil" | b"true" | b"false" | b"undef" | [b'0'..=b'9' | b'-' | b'`', ..] => true,
        [b'v', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
        [b'#', rest @ ..] => !rest.starts_with(b"<"),
        _ => false,
    };
    !is_reserved && !name.contains(char::is_control) && token_length(name) == Some(name.len())
}
