//! Reads HIR back from the text that `print` writes.
//!
//! The text has all that passes read, but no addresses: each distinct name becomes a placeholder object or ID. So the
//! result can be verified, optimized and printed, but not run. Values and blocks keep their numbers.

mod attributes;

use super::syntax::{ALIASES, token_length};
use super::{Block, BlockData, FrameId, FrameState, Function, Inst, Op, Repr, StateId, Terminator, Value};
use crate::types::Type;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

/// Tables are indexed by the numbers of values and blocks, so this bounds the memory that a typo can take.
const MAX_NUMBER: usize = 1 << 18;
const ROOT_ORIGIN: (FrameId, u32) = (FrameId::ROOT, 0);

/// Parses a function, and does not verify it. A `;` starts a comment.
///
/// # Errors
/// Gives the line and column of the first syntax error.
pub fn parse(text: &str) -> Result<Function, String> {
    let mut parser = Parser {
        function: Function::default(),
        block: Some(Function::ENTRY),
        name_numbers: FxHashMap::default(),
        rest: "",
        shortest_rest: 0,
    };
    parser.function.blocks.push(BlockData::default());
    // Constants and instructions without a result have no number in the text, and take those after the highest.
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let value_count = words.filter_map(|word| parse_index("v", word)).max().map_or(0, |index| index + 1);
    for _ in 0..value_count {
        parser.function.make(Op::Param(Repr::Void), &[], ROOT_ORIGIN);
    }
    for (number, line) in (1..).zip(text.lines()) {
        (parser.rest, parser.shortest_rest) = (line, line.len());
        if !parser.is_at_end() && (parser.parse_line().is_none() || !parser.is_at_end()) {
            let column = line.len() - parser.shortest_rest + 1;
            return Err(format!("line {number}, column {column}: syntax error in `{}`", line.trim()));
        }
    }
    Ok(parser.function)
}

fn parse_index(prefix: &str, word: &str) -> Option<usize> {
    word.strip_prefix(prefix)?.parse().ok().filter(|index| *index <= MAX_NUMBER)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A type that an instruction can hold.
pub trait Parse: Sized {
    /// Consumes what `Print` writes.
    fn parse(parser: &mut Parser) -> Option<Self>;
}

/// A backtracking recursive-descent parser. Each method skips leading spaces, and returns `None` on a mismatch.
pub struct Parser<'a> {
    function: Function,
    /// Where instructions go. They go in no block after `deferred:`.
    block: Option<Block>,
    name_numbers: FxHashMap<String, u64>,
    /// The rest of the current line.
    rest: &'a str,
    /// The least length that `rest` has had on this line, which locates an error.
    shortest_rest: usize,
}

/// The comma-separated fields of an enum variant.
pub struct Fields<'p, 'a> {
    parser: &'p mut Parser<'a>,
    is_first: bool,
}

impl Fields<'_, '_> {
    pub fn parse_next<T: Parse>(&mut self) -> Option<T> {
        if !std::mem::take(&mut self.is_first) {
            self.parser.expect(",")?;
        }
        self.parser.parse()
    }
}

impl<'a> Parser<'a> {
    fn advance(&mut self, length: usize) -> &'a str {
        let (consumed, rest) = self.rest.split_at(length);
        (self.rest, self.shortest_rest) = (rest, self.shortest_rest.min(rest.len()));
        consumed
    }

    fn peek(&mut self) -> &'a str {
        self.advance(self.rest.len() - self.rest.trim_start().len());
        self.rest
    }

    fn is_at_end(&mut self) -> bool {
        self.peek().is_empty() || self.rest.starts_with(';')
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.accept(text).then_some(())
    }

    fn accept(&mut self, text: &str) -> bool {
        let matches = self.peek().starts_with(text);
        if matches {
            self.advance(text.len());
        }
        matches
    }

    fn take_word(&mut self) -> &'a str {
        let rest = self.peek();
        self.advance(rest.find(|character| !is_word_character(character)).unwrap_or(rest.len()))
    }

    fn take_token(&mut self) -> Option<&'a str> {
        let length = token_length(self.peek()).filter(|length| *length > 0)?;
        Some(self.advance(length))
    }

    /// Runs `parse`, and consumes nothing if that fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.rest;
        let result = parse(self);
        if result.is_none() {
            self.rest = start;
        }
        result
    }

    fn parse<T: Parse>(&mut self) -> Option<T> {
        T::parse(self)
    }

    /// `key=value`, or else the default.
    fn parse_option<T: Parse + Default>(&mut self, key: &str) -> Option<T> {
        let has_key = self.attempt(|parser| parser.expect(key).and_then(|()| parser.expect("="))).is_some();
        if has_key { self.parse() } else { Some(T::default()) }
    }

    /// Comma-separated items between `open` and `close`.
    fn parse_list<T>(&mut self, [open, close]: [&str; 2], parse_item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.accept(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(parse_item(self)?);
        }
        Some(items)
    }

    /// One variant of an enum, whose fields lie between `prefix` and `suffix`.
    pub fn parse_variant<T>(
        &mut self,
        (prefix, suffix): (&str, &str),
        parse_fields: impl FnOnce(&mut Fields<'_, 'a>) -> Option<T>,
    ) -> Option<T> {
        self.attempt(|parser| {
            parser.expect(prefix)?;
            let variant = parse_fields(&mut Fields { parser, is_first: true })?;
            if !suffix.is_empty() {
                parser.expect(suffix)?;
            }
            (!parser.rest.starts_with(is_word_character)).then_some(variant)
        })
    }

    fn parse_line(&mut self) -> Option<()> {
        if self.accept("flags =") {
            self.function.enters_loop = self.accept("enters_loop");
            self.function.inlines_handlers = self.accept("inlines_handlers");
            self.function.compacting = self.accept("compacting");
            self.function.frames_placed = self.accept("frames_placed");
        } else if self.accept("deferred:") {
            self.block = None;
        } else if self.accept("frame") {
            self.expect(&format!("{} =", self.function.frames.len()))?;
            let frame = self.parse()?;
            self.function.frames.push(frame);
        } else if let Some(block) = self.attempt(Self::parse) {
            self.parse_block_header(block)?;
        } else if let Some(terminator) = self.attempt(Self::parse) {
            self.function.blocks[self.block?].terminator = terminator;
        } else {
            self.parse_instruction()?;
        }
        Some(())
    }

    fn parse_block_header(&mut self, block: Block) -> Option<()> {
        let params = self.parse_list(["(", ")"], Self::parse_definition)?;
        self.expect(":")?;
        self.block = Some(block);
        self.function.blocks[block].cold = self.accept("cold");
        for (value, repr, ty) in params {
            self.function.insts[value] = Inst { ty, ..Inst::new(Op::Param(repr), &[], ROOT_ORIGIN) };
            self.function.blocks[block].params.push(value);
        }
        Some(())
    }

    /// `v1:fixnum[0..9]`
    fn parse_definition(&mut self) -> Option<(Value, Repr, Type)> {
        let value = self.parse_numbered_value()?;
        self.expect(":")?;
        let (repr, ty) = self.parse()?;
        Some((value, repr, ty))
    }

    fn parse_numbered_value(&mut self) -> Option<Value> {
        let value = Value::new(parse_index("v", self.take_word())?);
        self.function.insts.is_valid(value).then_some(value)
    }

    fn parse_instruction(&mut self) -> Option<()> {
        let definition = self.attempt(Self::parse_definition);
        if definition.is_some() {
            self.expect("=")?;
        }
        let op = ALIASES.iter().find(|(_, alias)| self.accept(alias)).map(|(op, _)| *op).or_else(|| self.parse())?;
        let mut inst = Inst::new(op, &[], ROOT_ORIGIN);
        if let Op::LeaveFrame(_) = op {
            self.expect("in")?;
            inst.origin.0 = self.parse()?;
        }
        while !self.is_at_end() && !self.rest.starts_with('{') {
            if !inst.args.is_empty() {
                self.expect(",")?;
            }
            inst.args.push(self.parse()?);
        }
        if !self.is_at_end() {
            inst.state = Some(self.parse()?);
        }
        let value = match definition {
            Some((value, repr, ty)) => {
                self.function.insts[value] = Inst { repr, ty, ..inst };
                value
            }
            None => self.function.insts.push(Inst { repr: Repr::Void, ..inst }),
        };
        if let Some(block) = self.block {
            self.function.blocks[block].insts.push(value);
        }
        Some(())
    }

    /// `frame1@4 v0 [v1] [v2] specval=#0 block=name`
    fn parse_frame_state(&mut self) -> Option<FrameState> {
        let frame = self.parse()?;
        self.expect("@")?;
        let (pc, receiver) = (self.parse()?, self.parse()?);
        let (locals, stack) = (self.parse_list(["[", "]"], Self::parse)?, self.parse_list(["[", "]"], Self::parse)?);
        let specval = self.parse_option::<Option<_>>("specval")?.unwrap_or_else(|| self.function.constant(Op::InPlace));
        let block = self.parse_option("block")?;
        let values = [&[receiver, specval], &locals[..], &stack[..]].concat();
        Some(FrameState { frame, pc, block, caller: None, locals: locals.len(), values })
    }

    /// A floating instruction, after its `#`.
    fn parse_unboxed_constant(&mut self) -> Option<Op> {
        let parse_float = |parser: &mut Self| parser.take_token()?.parse().ok().map(f64::to_bits);
        let parse_int = |parser: &mut Self| attributes::parse_integer(parser.take_token()?);
        (self.attempt(Self::parse).map(Op::Bool))
            .or_else(|| self.attempt(parse_int).map(Op::Int))
            .or_else(|| self.attempt(parse_float).map(Op::Float))
            .or_else(|| self.parse().filter(|op: &Op| op.is_floating()))
    }
}

impl Parse for Value {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let token = &parser.peek()[..token_length(parser.rest)?];
        let constant = if parse_index("v", token).is_some() {
            return parser.parse_numbered_value();
        } else if token == "_" {
            parser.advance(1);
            Op::InPlace
        } else if !token.starts_with("#<") && parser.accept("#") {
            parser.parse_unboxed_constant()?
        } else {
            Op::Const(parser.parse()?)
        };
        Some(parser.function.constant(constant))
    }
}

impl Parse for Block {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let block = Self::new(parse_index("b", parser.take_word())?);
        while !parser.function.blocks.is_valid(block) {
            parser.function.blocks.push(BlockData::default());
        }
        Some(block)
    }
}

impl Parse for FrameId {
    fn parse(parser: &mut Parser) -> Option<Self> {
        let frame = Self::new(parse_index("frame", parser.take_word())?);
        parser.function.frames.is_valid(frame).then_some(frame)
    }
}

impl Parse for StateId {
    fn parse(parser: &mut Parser) -> Option<Self> {
        parser.expect("{")?;
        let mut chain = vec![parser.parse_frame_state()?];
        while !parser.accept("}") {
            parser.expect("in")?;
            chain.push(parser.parse_frame_state()?);
        }
        chain
            .into_iter()
            .rfold(None, |caller, state| Some(parser.function.intern_state(FrameState { caller, ..state })))
    }
}

impl Parse for Terminator {
    fn parse(parser: &mut Parser) -> Option<Self> {
        Some(match parser.take_word() {
            "Jump" => Self::Jump(parser.parse()?, parser.parse_list(["(", ")"], Parser::parse)?),
            "Branch" => {
                let mut fields = Fields { parser, is_first: true };
                let (condition, then, otherwise) = (fields.parse_next()?, fields.parse_next()?, fields.parse_next()?);
                Self::Branch { condition, then, otherwise }
            }
            "Switch" => {
                let (value, mut cases) = (parser.parse()?, Vec::new());
                parser.expect(",")?;
                while let Some(key) = parser.attempt(Parser::parse) {
                    parser.expect(":")?;
                    cases.push((key, parser.parse()?));
                    parser.expect(",")?;
                }
                Self::Switch { value, cases, otherwise: parser.parse()? }
            }
            "Return" => Self::Return(parser.parse()?),
            "Exit" => Self::Exit(parser.parse_variant(("(", ")"), |fields| fields.parse_next())?, parser.parse()?),
            "Unreachable" => Self::Unreachable,
            _ => return None,
        })
    }
}
