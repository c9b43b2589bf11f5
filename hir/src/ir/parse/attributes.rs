//! Parses types, frames, and what instructions hold besides their operands.

use super::{Parse, Parser};
use crate::bytecode::Operator;
use crate::effects::{Effects, Heap};
use crate::helper::Helper;
use crate::host::{AllocationTemplate, Shape};
use crate::ir::signature::{ResultType, unknown};
use crate::ir::syntax::is_bare_name;
use crate::ir::{CMethod, Callee, CalleeId, Frame, FrameKind, Repr};
use crate::object::{FIXNUM_MAX, FIXNUM_MIN, Id, Object};
use crate::types::{Kinds, Range, Type};

/// Placeholders start here, above the numbers that unnamed IDs have.
const FIRST_NAME_NUMBER: u64 = 1 << 32;

pub fn parse_integer(text: &str) -> Option<i64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
        None => text.parse().ok(),
    }
}

/// An omitted bound is the widest.
fn parse_range(text: &str) -> Option<Range> {
    let (min, max) = text.split_once("..")?;
    let parse_bound = |text: &str, widest| if text.is_empty() { Some(widest) } else { text.parse().ok() };
    Some(Range::new(parse_bound(min, i64::MIN)?, parse_bound(max, i64::MAX)?))
}

fn parse_bitflags<T: bitflags::Flags<Bits: bitflags::parser::ParseHex>>(text: &str) -> Option<T> {
    match text {
        "none" | "empty" => Some(T::empty()),
        "all" => Some(T::all()),
        _ => bitflags::parser::from_str(&text.to_uppercase().replace("0X", "0x")).ok(),
    }
}

fn parse_repr(text: &str) -> Option<Repr> {
    match text {
        "any" => Some(Repr::Object),
        "#int" => Some(Repr::Int),
        "#float" => Some(Repr::Float),
        "#bool" => Some(Repr::Bool),
        _ => None,
    }
}

/// The name that `token` spells, with or without backticks.
fn unquote_name(token: &str) -> Option<String> {
    if is_bare_name(token) {
        return Some(token.into());
    }
    let mut characters = token.strip_prefix('`')?.strip_suffix('`')?.chars();
    Some(
        std::iter::from_fn(|| characters.next().and_then(|it| if it == '\\' { characters.next() } else { Some(it) }))
            .collect(),
    )
}

fn parse_literal(token: &str) -> Option<Object> {
    match (token, parse_integer(token)) {
        ("nil", _) => Some(Object::NIL),
        ("true", _) => Some(Object::TRUE),
        ("false", _) => Some(Object::FALSE),
        ("undef", _) => Some(Object::UNDEF),
        (_, Some(word)) if token.starts_with("0x") => Some(Object(word.cast_unsigned())),
        (_, Some(integer)) => (FIXNUM_MIN..=FIXNUM_MAX).contains(&integer).then(|| Object::fixnum(integer)),
        (_, None) => Object::flonum(token.parse().ok()?),
    }
}

impl Parser<'_> {
    fn intern_name(&mut self, name: &str) -> u64 {
        let next_number = FIRST_NAME_NUMBER + self.name_numbers.len() as u64;
        *self.name_numbers.entry(name.into()).or_insert(next_number)
    }

    /// A name that starts with `:` stands for a static Symbol, and any other for a heap object.
    fn resolve_object(&mut self, token: &str) -> Option<Object> {
        let Some(name) = unquote_name(token) else { return parse_literal(token) };
        let tag = if name.starts_with(':') { Object::SYMBOL_TAG } else { 0 };
        let object = Object(self.intern_name(&name) << 8 | tag);
        self.function.names.objects.insert(object, name);
        Some(object)
    }
}

macro_rules! parse_integers {
    ($($type:ty),*) => {$(
        impl Parse for $type {
            fn parse(parser: &mut Parser) -> Option<Self> {
                let sign = if parser.accept("-") { "-" } else { "" };
                [sign, parser.take_word()].concat().parse().ok()
            }
        }
    )*};
}

parse_integers!(bool, u8, u16, u32, i32, i64);

impl<T: Parse> Parse for Option<T> {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let is_none = parser.attempt(|parser| parser.take_token().filter(|token| *token == "_")).is_some();
        if is_none { Some(None) } else { parser.parse().map(Some) }
    }
}

impl Parse for Object {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let token = parser.take_token()?;
        parser.resolve_object(token)
    }
}

impl Parse for u64 {
    fn parse(parser: &mut Parser) -> Option<Self> {
        parser.parse().map(|Object(address)| address)
    }
}

impl Parse for Id {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let token = parser.take_token()?;
        let Some(name) = unquote_name(token) else { return token.parse().ok().map(Self) };
        let id = Self(parser.intern_name(&name) << 4);
        parser.function.names.ids.insert(id, name);
        Some(id)
    }
}

impl Parse for Repr {
    fn parse(parser: &mut Parser) -> Option<Self> {
        parse_repr(parser.take_token()?)
    }
}

impl Parse for Range {
    fn parse(parser: &mut Parser) -> Option<Self> {
        parse_range(parser.take_token()?)
    }
}

impl Parse for Kinds {
    fn parse(parser: &mut Parser) -> Option<Self> {
        parse_bitflags(parser.take_token()?)
    }
}

impl Parse for Heap {
    fn parse(parser: &mut Parser) -> Option<Self> {
        parse_bitflags(parser.take_token()?)
    }
}

/// `#int[0..9]`, `fixnum|nil` or `array<Array>`
impl Parse for ResultType {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let token = parser.take_token()?;
        let (token, range) = match token.strip_suffix(']') {
            Some(token) => token.rsplit_once('[').and_then(|(token, range)| Some((token, parse_range(range)?)))?,
            None => (token, Range::FULL),
        };
        let (name, class) = match token.strip_suffix('>').and_then(|token| token.split_once('<')) {
            Some((name, class)) => (name, Some(parser.resolve_object(class)?)),
            None => (token, None),
        };
        let (repr, ty) = match name.starts_with('#') {
            true => unknown(parse_repr(name)?),
            false => (Repr::Object, Type::of(parse_bitflags(name)?)),
        };
        Some((repr, Type { class, range: ty.range.intersect(range), ..ty }))
    }
}

impl Parse for Helper {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let name = parser.take_word();
        Self::ALL.iter().copied().find(|helper| format!("{helper:?}") == name)
    }
}

impl Parse for Operator {
    fn parse(parser: &mut Parser) -> Option<Self> {
        parser
            .parse_variant(("", ""), |fields| Some(Self { index: fields.parse_next()?, classes: fields.parse_next()? }))
    }
}

impl Parse for Effects {
    fn parse(parser: &mut Parser) -> Option<Self> {
        if parser.accept("call") {
            return Some(Self::CALL);
        }
        let behaviour = parse_bitflags(parser.take_token()?)?;
        Some(Self { behaviour, reads: parser.parse_option("reads")?, writes: parser.parse_option("writes")? })
    }
}

impl Parse for CMethod {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let (entry, variadic) = (parser.parse()?, parser.accept("variadic"));
        Some(Self { entry, variadic, has_keywords: parser.accept("keywords"), address: 0 })
    }
}

impl Parse for AllocationTemplate {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let (class, kind, storage) = (parser.parse()?, parser.parse()?, parser.parse()?);
        let (id, flags) = (parser.parse_option("shape")?, parser.parse_option("flags")?);
        let (bytes, members) = (parser.parse_option("bytes")?, parser.parse_option("members")?);
        Some(Self { class, kind, flags, bytes, members, shape: Shape { id, storage, frozen: parser.accept("frozen") } })
    }
}

fn create_frame(kind: FrameKind, iseq: Object) -> Frame {
    let method = Object::FALSE;
    Frame { kind, iseq, method, code_address: 0, depth: 0, env: 0, locals: 0, stack_max: 0, failure_site: None }
}

impl Parse for Frame {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let frame = create_frame(parser.parse()?, parser.parse()?);
        let (depth, env) = (parser.parse_option("depth")?, parser.parse_option("env")?);
        Some(Self { depth, env, locals: parser.parse_option("locals")?, ..frame })
    }
}

impl Parse for CalleeId {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let (iseq, kind) = (parser.parse()?, parser.parse_option::<Option<_>>("kind")?);
        let frame = create_frame(kind.unwrap_or(FrameKind::Method), iseq);
        let callee = Callee { frame, entry_cell: 0, start: None, frameless: parser.accept("frameless") };
        Some(parser.function.callees.push(callee))
    }
}
