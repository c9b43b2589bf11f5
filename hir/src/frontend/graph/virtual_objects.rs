//! New objects. While only locals and the operand stack refer to one, its contents are known and it may never be
//! allocated.

use crate::frontend::graph::Graph;
use crate::helper::Helper;
use crate::host::{AllocationTemplate, FilledTemplate, WellKnown};
use crate::ir::{Op, Operands, Value};
use crate::object::Object;
use crate::types::Kinds;

/// Longer literals are copied or filled by helpers.
const MAX_INLINE_ELEMENTS: usize = 16;

/// A Hash with up to this many pairs is an `ar_table`.
pub const MAX_INLINE_PAIRS: usize = 8;

/// An object with more values than this, counting those of the new objects in it, is never materialized by an exit.
const MAX_VIRTUAL_SIZE: usize = 64;

impl Graph<'_> {
    fn allocate(&mut self, op: Op, class: Object, contents: &[Value]) -> Value {
        let ty = self.instance_type(op.result().1.kinds, class);
        let object = self.emit(op, contents);
        self.function.insts[object].ty = ty;
        let size = 1 + contents.iter().map(|value| self.virtual_sizes.get(value).unwrap_or(&1)).sum::<usize>();
        if size > MAX_VIRTUAL_SIZE {
            self.emit(Op::KeepAlive, &[object]);
        } else {
            self.virtual_sizes.insert(object, size);
        }
        self.unescaped.insert(object);
        object
    }

    pub fn new_object(&mut self, template: AllocationTemplate, fields: &[Value]) -> Value {
        self.allocate(Op::NewObject(template), template.class, fields)
    }

    /// Replaces the unescaped `object` with a new one that has `template` and `fields`.
    pub fn reallocate(&mut self, object: Value, template: AllocationTemplate, fields: &[Value]) {
        let replacement = self.new_object(template, fields);
        self.state.substitute(object, replacement);
    }

    /// Calls a `helper` that returns an instance of exactly Array.
    pub fn emit_array_helper(&mut self, helper: Helper, args: &[Value]) -> Value {
        let ty = self.instance_type(Kinds::ARRAY, self.well_known(WellKnown::Array));
        let array = self.emit_helper(helper, args);
        self.refine_type(array, ty)
    }

    /// Calls a `helper` that returns an instance of exactly Hash.
    pub fn emit_hash_helper(&mut self, helper: Helper, args: &[Value]) -> Value {
        let ty = self.instance_type(Kinds::HASH, self.well_known(WellKnown::Hash));
        let hash = self.emit_helper(helper, args);
        self.refine_type(hash, ty)
    }

    /// Calls a `helper` that returns an instance of exactly String.
    pub fn emit_string_helper(&mut self, helper: Helper, args: &[Value]) -> Value {
        let ty = self.instance_type(Kinds::STRING, self.well_known(WellKnown::String));
        let string = self.emit_helper(helper, args);
        self.refine_type(string, ty)
    }

    pub fn new_array(&mut self, elements: &[Value]) -> Value {
        let class = self.well_known(WellKnown::Array);
        if elements.len() <= MAX_INLINE_ELEMENTS {
            return self.allocate(Op::NewArray(class), class, elements);
        }
        let capacity = self.const_int(elements.len() as i64);
        let array = self.emit_array_helper(Helper::ArrayWithCapacity, &[capacity]);
        elements.iter().for_each(|element| _ = self.emit_helper(Helper::ArrayPush, &[array, *element]));
        array
    }

    pub fn new_from_template(&mut self, filled: FilledTemplate, further: &[Value]) -> Value {
        let words: Vec<_> =
            filled.words.iter().map(|word| self.const_int(*word as i64)).chain(further.iter().copied()).collect();
        self.new_object(filled.template, &words)
    }

    /// A new Hash with Symbols for keys.
    pub fn new_symbol_hash(&mut self, pairs: &[(Object, Value)]) -> Value {
        let keys: Vec<_> = pairs.iter().map(|(key, _)| *key).collect();
        let contents: Vec<_> = pairs.iter().flat_map(|&(key, value)| [self.const_object(key), value]).collect();
        if let Some(filled) = self.host.hash_template(&keys) {
            return self.new_from_template(filled, &contents);
        }
        let capacity = self.const_int(pairs.len() as i64);
        let hash = self.emit_hash_helper(Helper::HashWithCapacity, &[capacity]);
        contents.chunks(2).for_each(|pair| _ = self.emit_helper(Helper::HashInitialize, &[hash, pair[0], pair[1]]));
        hash
    }

    /// The pairs of `hash`, if it was allocated here and has not escaped.
    pub fn known_pairs(&self, hash: Value) -> Option<Vec<(Object, Value)>> {
        let inst = &self.function.insts[hash];
        let is_known = matches!(inst.op, Op::NewObject(template) if template.kind == Kinds::HASH)
            && self.unescaped.contains(&hash);
        let contents =
            inst.args.iter().copied().skip_while(|word| self.function.as_int(*word).is_some()).collect::<Vec<_>>();
        is_known.then(|| contents.chunks(2).map(|pair| Some((self.function.as_object(pair[0])?, pair[1]))).collect())?
    }

    pub fn known_length(&self, array: Value) -> Option<usize> {
        let inst = &self.function.insts[array];
        match inst.op {
            Op::NewArray(_) => self.unescaped.contains(&array).then_some(inst.args.len()),
            Op::Const(object) => (object == self.well_known(WellKnown::EmptyArray)).then_some(0),
            _ => None,
        }
    }

    /// What to pass for a `value` that is only read: for an unescaped copy of a String literal, the literal.
    pub fn get_read_only_operand(&mut self, value: Value) -> Value {
        match self.literals.get(&value).filter(|_| self.unescaped.contains(&value)) {
            Some(&literal) => self.const_object(literal),
            None => value,
        }
    }

    /// A new copy of the Array `literal`.
    pub fn copy_array_literal(&mut self, literal: Object) -> Value {
        let elements = self.host.elements(literal);
        if elements.len() > MAX_INLINE_ELEMENTS {
            let literal = self.const_object(literal);
            return self.emit_array_helper(Helper::ArrayCopy, &[literal]);
        }
        let elements: Vec<_> = elements.into_iter().map(|element| self.const_object(element)).collect();
        self.new_array(&elements)
    }

    pub fn new_string(&mut self, literal: Object, chilled: bool) -> Value {
        let string = match self.host.string_template(literal, chilled) {
            Some(filled) => self.new_from_template(filled, &[]),
            None => {
                let args = [self.constant(Op::Context), self.const_object(literal), self.const_int(chilled.into())];
                let string = self.emit_string_helper(Helper::StringCopy, &args);
                self.unescaped.insert(string);
                string
            }
        };
        self.literals.insert(string, literal);
        string
    }

    /// The template of `object`, if it was allocated here and has not escaped.
    pub fn known_template(&self, object: Value) -> Option<AllocationTemplate> {
        let Op::NewObject(template) = self.function.insts[object].op else { return None };
        self.unescaped.contains(&object).then_some(template)
    }

    /// The elements of `array`, if it was allocated here and has not escaped.
    pub fn known_elements(&self, array: Value) -> Option<Operands> {
        self.known_length(array).map(|_| self.function.insts[array].args.clone())
    }
}
