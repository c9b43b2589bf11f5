//! Matches a call's arguments to a callee's parameters while compiling, so that the call itself does none of that.

use super::keywords::{KeywordSplat, can_bind_keywords};
use crate::bytecode::{CallFlags, CallSite, Code, Params, Pc};
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::{SplatProfile, WellKnown};
use crate::ir::{ExitReason, Field, Op, Value};
use crate::object::Object;
use crate::types::Kinds;

/// More would make a call's code long for no gain.
const MAX_SPREAD: usize = 12;

/// The arguments of a call.
#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    /// An Array of further positional arguments.
    pub splat: Option<Value>,
    /// The splat as it was written, also after it has been expanded.
    pub written_splat: Option<WrittenSplat>,
    pub keywords: Vec<(Object, Value)>,
    /// A Hash of keywords whose keys are not known. There are then no other keywords.
    pub keyword_splat: Option<KeywordSplat>,
    /// How many values the call takes off the operand stack.
    pub operand_count: usize,
    /// [`CallSite::callinfo`], if that describes them.
    pub callinfo: Option<Object>,
}

/// The `*array` of a call.
#[derive(Clone, Copy)]
pub struct WrittenSplat {
    array: Value,
    /// How many positional arguments it has been expanded into.
    expanded_count: usize,
    is_before_keywords: bool,
}

impl Arguments {
    /// The splatted Array, if the VM would make that itself the anonymous rest parameter of `params`.
    fn find_shared_rest(&self, params: &Params) -> Option<Value> {
        let splat = self.written_splat.filter(|_| params.has_anonymous_rest && !params.flags_keywords)?;
        let fills_rest =
            self.positional.len() == params.lead + splat.expanded_count && params.optional() + params.post == 0;
        let suits_keywords = match splat.is_before_keywords {
            true => params.takes_keywords() || !self.has_keywords(),
            false => !params.takes_keywords() && !params.refuses_keywords && !self.has_keywords(),
        };
        (fills_rest && suits_keywords).then_some(splat.array)
    }

    /// The arguments, if there is no splat and no keyword.
    pub fn as_positional(&self) -> Option<&[Value]> {
        (self.splat.is_none() && !self.has_keywords()).then_some(&self.positional)
    }

    /// Whether there are keywords, or may be.
    pub fn has_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.keyword_splat.is_some()
    }

    /// Whether they are all keywords with known names.
    pub fn are_all_keywords(&self) -> bool {
        self.positional.is_empty() && self.splat.is_none() && self.keyword_splat.is_none()
    }

    /// The last value given for the keyword `name`.
    pub fn keyword(&self, name: Object) -> Option<Value> {
        self.keywords.iter().rev().find(|(key, _)| *key == name).map(|(_, value)| *value)
    }
}

/// The values of a callee's parameters, and where it starts.
#[derive(Clone)]
pub struct BoundArguments {
    pub params: Vec<Value>,
    pub start: Pc,
}

impl Translator<'_> {
    /// The arguments of `call`, unless it has a `**value` that is not likely to be a Hash or nil.
    pub fn collect_arguments(&mut self, call: &CallSite) -> Option<Arguments> {
        let mut arguments = Arguments {
            positional: self.graph.operands(call.operands())[..call.argc].to_vec(),
            operand_count: call.operands() + 1,
            callinfo: call.callinfo,
            ..Arguments::default()
        };
        if call.flags.contains(CallFlags::KEYWORD_SPLAT) {
            let hash = arguments.positional.pop()?;
            self.collect_keyword_splat(call, hash, &mut arguments)?;
        } else {
            let values = arguments.positional.split_off(call.argc - call.keywords.len());
            arguments.keywords = call.keywords.iter().copied().zip(values).collect();
        }
        if call.flags.contains(CallFlags::SPLAT) {
            let operand = arguments.positional.len();
            arguments.splat = arguments.positional.pop();
            let (array, is_before_keywords) = (arguments.splat?, operand < call.argc);
            self.expand_profiled_splat(call, operand, &mut arguments);
            let expanded_count = arguments.positional.len() + 1 - operand;
            arguments.written_splat = Some(WrittenSplat { array, expanded_count, is_before_keywords });
        }
        Some(arguments)
    }

    /// Replaces the splat of `arguments` with its elements, if the profile at `operand` has seen only one length.
    fn expand_profiled_splat(&mut self, call: &CallSite, operand: usize, arguments: &mut Arguments) -> Option<()> {
        let array = arguments.splat.filter(|array| self.graph.known_length(*array).is_none())?;
        let observed: Vec<_> = self.graph.site.profile.at(operand).map(|observed| observed.value_profile).collect();
        let [value_profile] = observed[..] else { return None };
        let SplatProfile { length, ends_in_keywords } = SplatProfile::decode(value_profile)?;
        let has_other_keywords = call.flags.contains(CallFlags::KEYWORD_SPLAT) || !call.keywords.is_empty();
        if length > MAX_SPREAD || ends_in_keywords && has_other_keywords || self.graph.has_failed(ExitReason::Bounds) {
            return None;
        }
        self.graph.guard_kind(array, Kinds::ARRAY);
        let actual = self.graph.emit(Op::ArrayLength, &[array]);
        let fits = self.graph.emit_equals(actual, length as i64);
        self.graph.guard_or_exit(fits, ExitReason::Bounds);
        let mut elements: Vec<_> = (0..length).map(|index| self.graph.emit_element_at(array, index)).collect();
        if let Some(&last) = elements.last() {
            let is_positional = self.emit_is_positional(last);
            let is_expected = if ends_in_keywords { self.graph.emit_not(is_positional) } else { is_positional };
            self.graph.guard_or_exit(is_expected, ExitReason::Bounds);
        }
        if ends_in_keywords {
            arguments.keyword_splat = elements.pop().map(|hash| KeywordSplat { hash, is_owned: false });
        }
        arguments.positional.extend(elements);
        (arguments.splat, arguments.callinfo) = (None, None);
        Some(())
    }

    /// Whether `last`, which ends a splat, is anything but a Hash that `ruby2_keywords` has flagged.
    fn emit_is_positional(&mut self, last: Value) -> Value {
        let is_hash = self.graph.emit_has_kind(last, Kinds::HASH);
        let flags =
            self.graph.emit_if_else(is_hash, |graph| graph.emit_load(Field::Flags, last), |graph| graph.const_int(0));
        self.graph.emit_has_bits(flags, self.graph.flags.keyword_hash.into(), 0)
    }

    /// Expands the splat of `arguments`. If its length is not known, guards that the total count is `expected`.
    pub fn expand_splat(&mut self, arguments: &Arguments, expected: Option<usize>) -> Option<Vec<Value>> {
        let mut positional = arguments.positional.clone();
        let Some(array) = arguments.splat else { return Some(positional) };
        if !self.graph.type_of(array).is(Kinds::ARRAY) {
            return None;
        }
        let count = match self.graph.known_length(array) {
            Some(length) => length,
            None => expected?.checked_sub(positional.len())?,
        };
        if count > MAX_SPREAD {
            return None;
        }
        let length = self.graph.emit(Op::ArrayLength, &[array]);
        let fits = self.graph.emit_equals(length, count as i64);
        self.graph.guard_or_fallback(fits, ExitReason::Uncommon);
        positional.extend((0..count).map(|index| self.graph.emit_element_at(array, index)));
        if let Some(&last) = positional.last().filter(|_| count > 0) {
            let is_positional = self.emit_is_positional(last);
            self.graph.guard_or_fallback(is_positional, ExitReason::Uncommon);
        }
        Some(positional)
    }

    /// Guards that the splatted `array` does not end in a Hash that is flagged to pass as keywords.
    fn guard_positional_tail(&mut self, array: Value) -> Option<()> {
        if !self.graph.type_of(array).is(Kinds::ARRAY) {
            return None;
        }
        let from_end = self.graph.const_int(-1);
        let last = self.graph.emit_helper(Helper::ArrayEntry, &[array, from_end]);
        let is_positional = self.emit_is_positional(last);
        self.graph.guard_or_fallback(is_positional, ExitReason::Uncommon);
        Some(())
    }

    /// Binds `arguments` as a method or lambda does. Calls that would raise, and rare shapes, are left to the VM.
    pub fn bind_arguments(&mut self, code: &Code, arguments: &Arguments) -> Option<BoundArguments> {
        let params = &code.params;
        if params.forwards_all || !can_bind_keywords(params, arguments) {
            return None;
        }
        let required = params.lead + params.post;
        let ends_in_hash = arguments.has_keywords() && !params.takes_keywords();
        let is_fixed = params.optional() == 0 && !params.rest && !ends_in_hash;
        let ends_in_rest = params.rest && params.post == 0 && !ends_in_hash;
        let tail = arguments.splat.filter(|splat| {
            ends_in_rest
                && arguments.positional.len() >= params.lead + params.optional()
                && self.graph.known_length(*splat).is_none()
        });
        let mut positional = match tail {
            Some(tail) => self.guard_positional_tail(tail).map(|()| arguments.positional.clone())?,
            None => self.expand_splat(arguments, is_fixed.then_some(required))?,
        };
        if ends_in_hash {
            positional.push(self.emit_positional_hash(params, arguments));
        }
        let optional = positional.len().checked_sub(required)?.min(params.optional());
        if positional.len() > required + optional && !params.rest {
            return None;
        }

        let nil = self.graph.const_object(Object::NIL);
        let post = positional.split_off(positional.len() - params.post);
        let rest = positional.split_off(params.lead + optional);
        let mut bound = positional;
        bound.resize(params.lead + params.optional(), nil);
        if let Some(array) = arguments.find_shared_rest(params) {
            bound.push(array);
        } else if params.has_anonymous_rest && rest.is_empty() && tail.is_none() {
            bound.push(self.graph.const_object(self.graph.well_known(WellKnown::EmptyArray)));
        } else if params.rest {
            let rest = self.graph.new_array(&rest);
            if let Some(tail) = tail {
                self.graph.emit_helper(Helper::ArrayConcat, &[rest, tail]);
            }
            bound.push(rest);
        }
        bound.extend(post);
        if params.takes_keywords() {
            self.bind_keywords(params, arguments, &mut bound)?;
        }
        bound.resize(params.size, nil);
        Some(BoundArguments { params: bound, start: params.optional_starts.get(optional).copied().unwrap_or(0) })
    }

    /// Binds `arguments` as a block does, which truncates or pads them and destructures a single Array.
    pub fn bind_block_arguments(&mut self, code: &Code, arguments: &[Value]) -> Option<BoundArguments> {
        if !code.params.is_simple() {
            return None;
        }
        let mut params = arguments.to_vec();
        if let (&[array], true) = (arguments, code.params.spreads_array)
            && !self.graph.never_converts_to_array(array)
        {
            if !self.graph.type_of(array).may_be(Kinds::ARRAY) {
                return None;
            }
            let is_array = self.graph.emit_has_kind(array, Kinds::ARRAY);
            self.graph.guard_or_fallback(is_array, ExitReason::Uncommon);
            params = self.graph.emit_leading_elements(array, code.params.lead);
        }
        params.resize(code.params.lead, self.graph.const_object(Object::NIL));
        Some(BoundArguments { params, start: 0 })
    }
}
