//! HIR as text, which `parse` reads back. `docs/dumps.md` describes the syntax.

use super::syntax::{ALIASES, is_bare_name};
use super::{Block, CMethod, CalleeId, Frame, FrameId, FrameKind, FrameState, Function, Op, Repr};
use super::{StateId, Terminator, Value};
use crate::analysis::Cfg;
use crate::bytecode::Operator;
use crate::effects::{Effects, Heap};
use crate::helper::Helper;
use crate::host::{AllocationTemplate, Shape};
use crate::object::{Id, Object};
use crate::types::{Kinds, Range, Type};
use cranelift_entity::EntitySet;
use std::collections::BTreeSet;
use std::fmt;

/// A type that an instruction can hold.
pub trait Print {
    /// Its text, with the names that `function` has for objects and IDs.
    fn print(self, function: &Function) -> String;
}

fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn quote_name(name: &str) -> String {
    if is_bare_name(name) {
        return name.into();
    }
    format!("`{}`", name.replace('\\', r"\\").replace('`', r"\`").replace(char::is_control, " "))
}

/// ` keyword` if `is_set`.
fn print_flag(keyword: &str, is_set: bool) -> String {
    if is_set { format!(" {keyword}") } else { String::new() }
}

/// ` key=value`, unless `value` is the default.
fn print_option<T: Print + Default + PartialEq>(key: &str, value: T, function: &Function) -> String {
    if value == T::default() { String::new() } else { format!(" {key}={}", value.print(function)) }
}

macro_rules! print_with_display {
    ($($type:ty),*) => {$(
        impl Print for $type {
            fn print(self, _: &Function) -> String {
                self.to_string()
            }
        }
    )*};
}

print_with_display!(bool, u8, u16, u32, i32, i64, FrameId, Kinds);

impl<T: Print> Print for Option<T> {
    fn print(self, function: &Function) -> String {
        self.map_or("_".into(), |inner| inner.print(function))
    }
}

impl Print for Object {
    fn print(self, function: &Function) -> String {
        function.names.objects.get(&self).map_or_else(|| format!("{self:?}"), |name| quote_name(name))
    }
}

/// An address, which may have a name although it is not an object.
impl Print for u64 {
    fn print(self, function: &Function) -> String {
        function.names.objects.get(&Object(self)).map_or_else(|| format!("{self:#x}"), |name| quote_name(name))
    }
}

impl Print for Id {
    fn print(self, function: &Function) -> String {
        function.names.ids.get(&self).map_or_else(|| self.0.to_string(), |name| quote_name(name))
    }
}

impl Print for Repr {
    fn print(self, _: &Function) -> String {
        if self == Self::Object { "any".into() } else { format!("#{self:?}").to_lowercase() }
    }
}

impl Print for Range {
    fn print(self, _: &Function) -> String {
        format!("{}..{}", self.min, self.max)
    }
}

impl Print for Helper {
    fn print(self, _: &Function) -> String {
        format!("{self:?}")
    }
}

impl Print for Operator {
    fn print(self, _: &Function) -> String {
        format!("{}, {}", self.index, self.classes)
    }
}

impl Print for Heap {
    fn print(self, _: &Function) -> String {
        if self.is_all() { "all".into() } else { print_bitflags(&self) }
    }
}

fn print_bitflags(flags: &impl bitflags::Flags<Bits: bitflags::parser::WriteHex>) -> String {
    let mut text = String::new();
    bitflags::parser::to_writer(flags, &mut text).expect("writing to a String cannot fail");
    if text.is_empty() { "none".into() } else { text.replace(' ', "").to_lowercase() }
}

impl Print for Effects {
    fn print(self, function: &Function) -> String {
        if self == Self::CALL {
            return "call".into();
        }
        let (reads, writes) =
            (print_option("reads", self.reads, function), print_option("writes", self.writes, function));
        format!("{}{reads}{writes}", print_bitflags(&self.behaviour))
    }
}

impl Print for CMethod {
    fn print(self, function: &Function) -> String {
        self.entry.print(function) + &print_flag("variadic", self.variadic) + &print_flag("keywords", self.has_keywords)
    }
}

impl Print for CalleeId {
    fn print(self, function: &Function) -> String {
        let callee = function.callees[self];
        let kind = print_flag(&format!("kind={:?}", callee.frame.kind), callee.frame.kind != FrameKind::Method);
        callee.frame.iseq.print(function) + &kind + &print_flag("frameless", callee.frameless)
    }
}

impl Print for AllocationTemplate {
    fn print(self, function: &Function) -> String {
        let Self { class, kind, flags, shape: Shape { id, storage, frozen }, bytes, members } = self;
        [
            format!("{} {kind} {}", class.print(function), storage.print(function)),
            print_option("shape", id, function),
            print_option("flags", flags, function),
            print_option("bytes", bytes, function),
            print_option("members", members, function),
            print_flag("frozen", frozen),
        ]
        .concat()
    }
}

impl Print for Frame {
    fn print(self, function: &Function) -> String {
        [
            format!("{} {}", self.kind.print(function), self.iseq.print(function)),
            print_option("depth", self.depth, function),
            print_option("env", self.env, function),
            print_option("locals", self.locals, function),
        ]
        .concat()
    }
}

impl Print for Value {
    fn print(self, function: &Function) -> String {
        match function.insts[self].op {
            Op::Const(object) => object.print(function),
            Op::Int(integer) if integer > 1 << 32 => format!("#{integer:#x}"),
            Op::Int(integer) => format!("#{integer}"),
            Op::Float(bits) => format!("#{:?}", f64::from_bits(bits)),
            Op::Bool(condition) => format!("#{condition}"),
            Op::InPlace => "_".into(),
            op if op.is_floating() => format!("#{}", op.print(function)),
            _ => self.to_string(),
        }
    }
}

impl Print for &[Value] {
    fn print(self, function: &Function) -> String {
        join(self.iter().map(|value| value.print(function)))
    }
}

impl Print for &FrameState {
    fn print(self, function: &Function) -> String {
        let (receiver, specval) = (self.values[FrameState::RECEIVER], self.values[FrameState::SPECVAL]);
        let locals = self.values[FrameState::LOCALS..][..self.locals].print(function);
        [
            format!("{}@{} {}", self.frame, self.pc, receiver.print(function)),
            format!(" [{locals}] [{}]", self.stack().print(function)),
            print_option("specval", Some(specval).filter(|it| function.insts[*it].op != Op::InPlace), function),
            print_option("block", self.block, function),
        ]
        .concat()
    }
}

impl Print for StateId {
    fn print(self, function: &Function) -> String {
        let frames: Vec<_> = function.chain(self).map(|state| state.print(function)).collect();
        format!("{{{}}}", frames.join(" in "))
    }
}

impl Function {
    /// `value:type`. A bound of 2^59 or more is left out, so a type may read back wider.
    fn show_definition(&self, value: Value) -> String {
        let (repr, Type { kinds, class, range }) = (self.insts[value].repr, self.insts[value].ty);
        let name = match (repr, class) {
            (Repr::Object, Some(class)) => format!("{kinds}<{}>", class.print(self)),
            (Repr::Object, None) => kinds.to_string(),
            _ => repr.print(self),
        };
        let is_integer = repr == Repr::Int || kinds == Kinds::FIXNUM;
        let bound = |bound: i64| if bound.unsigned_abs() >= 1 << 59 { String::new() } else { bound.to_string() };
        match (bound(range.min), bound(range.max)) {
            (min, max) if is_integer && !(min.is_empty() && max.is_empty()) => format!("{value}:{name}[{min}..{max}]"),
            _ => format!("{value}:{name}"),
        }
    }

    pub(super) fn show_op(&self, op: Op) -> String {
        ALIASES.iter().find(|(aliased, _)| *aliased == op).map_or_else(|| op.print(self), |(_, alias)| (*alias).into())
    }

    /// One instruction as text, without its frame state.
    pub fn show_inst(&self, value: Value) -> String {
        let inst = &self.insts[value];
        let operands = match inst.op {
            Op::LeaveFrame(_) => format!("in {}", inst.origin.0),
            _ => inst.args[..].print(self),
        };
        let text = format!("{} {operands}", self.show_op(inst.op));
        match inst.repr {
            Repr::Void => text.trim_end().into(),
            _ => format!("{} = {}", self.show_definition(value), text.trim_end()),
        }
    }

    /// The end of a block as text.
    pub fn show_terminator(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Jump(target, args) => format!("Jump {target}({})", args[..].print(self)),
            Terminator::Branch { condition, then, otherwise } => {
                format!("Branch {}, {then}, {otherwise}", condition.print(self))
            }
            Terminator::Switch { value, cases, otherwise } => {
                let cases: String = cases.iter().map(|(key, block)| format!("{key}: {block}, ")).collect();
                format!("Switch {}, {cases}{otherwise}", value.print(self))
            }
            Terminator::Return(value) => format!("Return {}", value.print(self)),
            Terminator::Exit(reason, state) => format!("Exit({}) {}", reason.print(self), state.print(self)),
            Terminator::Unreachable => "Unreachable".into(),
        }
    }

    /// The function as text, each line with the block and the instruction that it shows.
    pub fn lines(&self) -> Vec<(Option<Block>, Option<Value>, String)> {
        let mut lines = Vec::new();
        for (id, frame) in &self.frames {
            lines.push((None, None, format!("{id} = {}", frame.print(self))));
        }
        let flags = [
            print_flag("enters_loop", self.enters_loop),
            print_flag("inlines_handlers", self.inlines_handlers),
            print_flag("compacting", self.compacting),
            print_flag("frames_placed", self.frames_placed),
        ]
        .concat();
        if !flags.is_empty() {
            lines.push((None, None, format!("flags ={flags}")));
        }
        let blocks = Cfg::new(self).order;
        for &block in &blocks {
            let data = &self.blocks[block];
            let mut add_line = |value, text| lines.push((Some(block), value, text));
            let params = join(data.params.iter().map(|param| self.show_definition(*param)));
            add_line(None, format!("{block}({params}):{}", print_flag("cold", data.cold)));
            for &value in &data.insts {
                let mut text = format!("  {}", self.show_inst(value));
                if let Some(state) = self.insts[value].state {
                    text += &format!(" {}", state.print(self));
                }
                if let Some(source) = self.insts[value].guard_source.filter(|_| self.names.shows_guard_sources) {
                    text += &format!(" ; {}:{}", source.0.file(), source.0.line());
                }
                add_line(Some(value), text);
            }
            add_line(None, format!("  {}", self.show_terminator(&data.terminator)));
        }
        let deferred = self.find_deferred_values(&blocks);
        if !deferred.is_empty() {
            lines.push((None, None, "deferred:".into()));
        }
        lines.extend(deferred.into_iter().map(|value| (None, Some(value), format!("  {}", self.show_inst(value)))));
        lines
    }

    /// The values in none of `blocks` that their side exits materialize.
    fn find_deferred_values(&self, blocks: &[Block]) -> BTreeSet<Value> {
        let (mut placed, mut pending, mut deferred) = (EntitySet::new(), Vec::new(), BTreeSet::new());
        for data in blocks.iter().map(|block| &self.blocks[*block]) {
            placed.extend(data.insts.iter().copied());
            let states = data.insts.iter().map(|value| self.insts[*value].state).chain([data.terminator.state()]);
            pending.extend(states.flat_map(|state| self.state_values(state)));
        }
        while let Some(value) = pending.pop() {
            if self.insts[value].op.is_deferrable() && !placed.contains(value) && deferred.insert(value) {
                pending.extend(&self.insts[value].args);
            }
        }
        deferred
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|(.., text)| writeln!(f, "{text}"))
    }
}
