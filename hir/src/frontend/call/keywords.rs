//! Keyword arguments: literal ones and `**hash`, into keyword parameters or into a positional Hash.

use crate::bytecode::{CallFlags, CallSite, Keyword, KeywordDefault, Params};
use crate::frontend::call::Arguments;
use crate::frontend::graph::Graph;
use crate::frontend::translate::Translator;
use crate::helper::{Helper, NO_CODE};
use crate::intrinsics::emit_hash_lookup;
use crate::ir::{Compare, ExitReason, Field, IntOp, Op, Repr, Value};
use crate::object::Object;
use crate::types::Kinds;

/// The VM tracks omitted keywords in the bits of a fixnum up to this many.
const MAX_KEYWORDS: usize = 31;

/// Each keyword parameter takes a lookup in a `**hash`.
const MAX_LOOKUPS: usize = 12;

/// A `**hash` whose keys are not known.
#[derive(Clone, Copy)]
pub struct KeywordSplat {
    pub hash: Value,
    /// Whether it was built for the call, so that the callee needs no copy.
    pub is_owned: bool,
}

/// Whether compiled code can give `params` the keywords of `arguments`, if the call does not raise.
pub fn can_bind_keywords(params: &Params, arguments: &Arguments) -> bool {
    let limit = if arguments.keyword_splat.is_some() { MAX_LOOKUPS } else { MAX_KEYWORDS };
    params.keywords.len() <= limit && !(params.refuses_keywords && arguments.has_keywords())
}

/// The bit that says that the one at `index` among `keywords` has been omitted.
fn get_omitted_bit(keywords: &[Keyword], index: usize) -> i64 {
    let is_optional = |keyword: &&Keyword| !matches!(keyword.default, KeywordDefault::Required);
    1 << keywords[..index].iter().filter(is_optional).count()
}

impl Translator<'_> {
    /// Adds the `**hash` of `call` to `arguments`. Returns `None` unless it is likely to be a Hash or nil.
    pub(super) fn collect_keyword_splat(
        &mut self,
        call: &CallSite,
        hash: Value,
        arguments: &mut Arguments,
    ) -> Option<()> {
        let observed: Vec<_> = self.graph.site.profile.at(call.argc).map(|observed| observed.value_profile).collect();
        if let Some(pairs) = self.graph.known_pairs(hash) {
            arguments.keywords = pairs;
        } else if self.graph.type_of(hash).is(Kinds::NIL) {
            return Some(());
        } else if !observed.is_empty() && observed.iter().all(|is_empty| *is_empty == Object::TRUE) {
            let is_empty = self.graph.emit_helper(Helper::HasNoKeywords, &[hash]);
            let is_empty = self.graph.emit(Op::TRUTHY, &[is_empty]);
            self.graph.guard_or_fallback(is_empty, ExitReason::Type);
        } else if self.graph.predict_kinds(hash, call.argc).contains(Kinds::HASH) {
            self.graph.guard_kind(hash, Kinds::HASH);
            arguments.keyword_splat =
                Some(KeywordSplat { hash, is_owned: call.flags.contains(CallFlags::OWNS_KEYWORDS) });
        } else {
            return None;
        }
        Some(())
    }

    /// A Hash of the keywords of `arguments` for the callee to keep. It guards that there are some.
    pub(super) fn emit_keyword_hash(&mut self, arguments: &Arguments) -> Value {
        let Some(splat) = arguments.keyword_splat else { return self.graph.new_symbol_hash(&arguments.keywords) };
        let size = self.graph.emit_helper(Helper::HashSize, &[splat.hash]);
        let is_empty = self.graph.emit_equals(size, 0);
        let has_keywords = self.graph.emit_not(is_empty);
        self.graph.guard_or_fallback(has_keywords, ExitReason::Uncommon);
        self.emit_own_hash(splat)
    }

    fn emit_own_hash(&mut self, splat: KeywordSplat) -> Value {
        let is_owned = self.graph.const_int(splat.is_owned.into());
        self.graph.emit_try_helper(Helper::HashTryTakeKeywords, &[splat.hash, is_owned])
    }

    /// The last positional argument for `params`, which take no keywords.
    pub(super) fn emit_positional_hash(&mut self, params: &Params, arguments: &Arguments) -> Value {
        if let Some((address, bit)) = params.ruby2_keywords_flag.filter(|_| params.rest && !params.flags_keywords) {
            let address = self.graph.const_int(address as i64);
            let flags = self.graph.emit_load(Field::Version, address);
            let is_unflagged = self.graph.emit_has_bits(flags, bit as i64, 0);
            self.graph.guard_or_fallback(is_unflagged, ExitReason::Uncommon);
        }
        let hash = self.emit_keyword_hash(arguments);
        if params.flags_keywords {
            self.graph.emit_helper(Helper::HashFlagAsKeywords, &[hash]);
        }
        hash
    }

    /// Appends the keyword parameters of `params`, the bits of the omitted ones, and the `**rest` to `bound`.
    pub(super) fn bind_keywords(
        &mut self,
        params: &Params,
        arguments: &Arguments,
        bound: &mut Vec<Value>,
    ) -> Option<()> {
        let rest_index = bound.len() + params.keywords.len() + usize::from(!params.keywords.is_empty());
        if params.keyword_rest.is_some_and(|index| index != rest_index) {
            return None;
        }
        bound.extend(match arguments.keyword_splat {
            Some(splat) => self.bind_keyword_splat(params, splat),
            None => self.bind_known_keywords(params, arguments)?,
        });
        Some(())
    }

    fn bind_known_keywords(&mut self, params: &Params, arguments: &Arguments) -> Option<Vec<Value>> {
        let (mut bound, mut omitted) = (Vec::new(), 0);
        for (index, keyword) in params.keywords.iter().enumerate() {
            bound.push(match (arguments.keyword(keyword.name), keyword.default) {
                (Some(value), _) => value,
                (None, KeywordDefault::Required) => return None,
                (None, KeywordDefault::Constant(default)) => self.graph.const_object(default),
                (None, KeywordDefault::Computed) => {
                    omitted |= get_omitted_bit(&params.keywords, index);
                    self.graph.const_object(Object::NIL)
                }
            });
        }
        if !params.keywords.is_empty() {
            bound.push(self.graph.const_object(Object::fixnum(omitted)));
        }
        let mut unknown = arguments.keywords.clone();
        unknown.retain(|(name, _)| params.keywords.iter().all(|keyword| keyword.name != *name));
        match params.keyword_rest {
            Some(_) => bound.push(self.graph.new_symbol_hash(&unknown)),
            None if unknown.is_empty() => {}
            None => return None,
        }
        Some(bound)
    }

    /// Looks each keyword parameter up in `splat`. States in which the call would raise fall back.
    fn bind_keyword_splat(&mut self, params: &Params, splat: KeywordSplat) -> Vec<Value> {
        let graph = &mut self.graph;
        let (mut bound, mut omitted, mut found_count) = (Vec::new(), graph.const_int(0), graph.const_int(0));
        let add_if = |graph: &mut Graph, total, condition, [then, otherwise]: [i64; 2]| {
            let choices = [condition, graph.const_int(then), graph.const_int(otherwise)];
            let term = graph.emit(Op::Select(Repr::Int), &choices);
            graph.emit(Op::IntOp(IntOp::Add), &[total, term])
        };
        for (index, keyword) in params.keywords.iter().enumerate() {
            let (key, code) = (graph.const_object(keyword.name), graph.const_int(NO_CODE as i64));
            let (value, exists) = emit_hash_lookup(graph, splat.hash, key, code);
            let default = match keyword.default {
                KeywordDefault::Required => {
                    graph.guard_or_fallback(exists, ExitReason::Uncommon);
                    Object::NIL
                }
                KeywordDefault::Constant(default) => default,
                KeywordDefault::Computed => {
                    omitted = add_if(graph, omitted, exists, [0, get_omitted_bit(&params.keywords, index)]);
                    Object::NIL
                }
            };
            let choices = [exists, value, graph.const_object(default)];
            let chosen = graph.emit(Op::Select(Repr::Object), &choices);
            bound.push(chosen);
            found_count = add_if(graph, found_count, exists, [1, 0]);
        }
        if !params.keywords.is_empty() {
            bound.push(graph.box_int(omitted));
        }
        if params.keyword_rest.is_none() {
            let size = graph.emit_helper(Helper::HashSize, &[splat.hash]);
            let are_all_known = graph.emit_compare(Compare::Equal, size, found_count);
            graph.guard_or_fallback(are_all_known, ExitReason::Uncommon);
        } else if params.has_anonymous_keyword_rest && params.keywords.is_empty() {
            bound.push(splat.hash);
        } else {
            let rest = self.emit_own_hash(splat);
            for keyword in &params.keywords {
                let key = self.graph.const_object(keyword.name);
                self.graph.emit_helper(Helper::HashDeleteKeyword, &[rest, key]);
            }
            bound.push(rest);
        }
        bound
    }
}
