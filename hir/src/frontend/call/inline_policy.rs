//! Decides what is worth inlining. It is given numbers, and cannot see or change the graph.

use crate::bytecode::Code;
use crate::host::{CallFrequency, InlineCost};

/// Sizes of bytecode, in words, up to which inlining is tried.
const TINY_SIZE: u32 = 16;
const METHOD_SIZE: u32 = 160;
/// The size of bytecode, in words, past which no method is inlined.
pub const MAX_INLINED_SIZE: u32 = 600;
const BLOCK_SIZE: u32 = 1000;
/// Sizes of the function so far, in instructions, past which no more is inlined.
const FUNCTION_LIMIT: usize = 400;
const LOOP_LIMIT: usize = 3000;
const BLOCK_LIMIT: usize = 8000;
const HARD_LIMIT: usize = 12_000;
const MAX_DEPTH: usize = 18;
/// The most frames that a self-hosted builtin and its block take.
const SELF_HOSTED_DEPTH: usize = 5;
/// How many times a method is inlined into itself.
const MAX_RECURSION: usize = 2;
/// What a call counts for against those limits. Its frames take much code, and little is gained around it.
const CALL_WEIGHT: usize = 25;

/// The most instructions that a method may add when it is inlined.
#[derive(Clone, Copy)]
pub struct InlineBudget {
    /// If it calls nothing, so that its frame is saved.
    leaf: usize,
    /// If only some paths through it make a call.
    sometimes_calling: usize,
    /// If it needs its frame anyway.
    calling: usize,
}

impl InlineBudget {
    const UNLIMITED: Self = Self { leaf: usize::MAX, sometimes_calling: usize::MAX, calling: usize::MAX };
    const MODEST: Self = Self { leaf: 80, sometimes_calling: 24, calling: 16 };
    const WITH_BLOCK: Self = Self { leaf: LOOP_LIMIT, sometimes_calling: 200, calling: 150 };
    pub const HOT: Self = Self { leaf: 600, sometimes_calling: 200, calling: 50 };
    const TIGHT_LOOP: Self = Self { leaf: 1200, sometimes_calling: 200, calling: 40 };

    pub fn covers(self, cost: InlineCost) -> bool {
        let limit = match cost.calls {
            CallFrequency::Never => self.leaf,
            CallFrequency::Sometimes => self.sometimes_calling,
            CallFrequency::Always => self.calling,
        };
        usize::from(cost.size) <= limit
    }
}

/// The function so far, at the call that is being decided.
pub struct InlinePolicy {
    pub inst_count: usize,
    pub call_count: usize,
    pub depth: usize,
    pub has_fuel: bool,
    /// Whether the call is inside another attempt at inlining.
    pub is_in_attempt: bool,
    /// Whether the call is in a loop that has made no call so far.
    pub is_in_tight_loop: bool,
    pub is_hot: bool,
    pub enters_loop: bool,
    pub inlines_everything: bool,
}

/// A method that might be inlined.
pub struct MethodCandidate<'a> {
    pub code: &'a Code,
    /// The number of frames of the same iseq that are being translated.
    pub recursion_count: usize,
    /// Whether it is given a literal block that it may run.
    pub runs_block: bool,
    /// What an earlier attempt cost.
    pub known_cost: Option<InlineCost>,
}

pub enum Decision {
    Attempt(InlineBudget),
    /// It would be attempted if the function were hot.
    WhenHot,
    Never,
}

impl InlinePolicy {
    fn weight(&self) -> usize {
        self.inst_count + CALL_WEIGHT * self.call_count
    }

    /// Whether the hard limits allow any inlining.
    pub fn has_room(&self) -> bool {
        self.has_fuel && self.depth < MAX_DEPTH && self.inst_count < HARD_LIMIT
    }

    pub fn has_room_for_self_hosted(&self) -> bool {
        let limit = if self.is_in_attempt { LOOP_LIMIT } else { BLOCK_LIMIT };
        self.has_fuel && self.depth + SELF_HOSTED_DEPTH < MAX_DEPTH && self.weight() < limit
    }

    pub fn decide_method(&self, candidate: &MethodCandidate) -> Decision {
        let MethodCandidate { code, recursion_count, runs_block, known_cost } = *candidate;
        let hot = (MAX_INLINED_SIZE, LOOP_LIMIT, InlineBudget::HOT);
        let limits = match () {
            _ if self.inlines_everything => (u32::MAX, HARD_LIMIT, InlineBudget::UNLIMITED),
            _ if runs_block && code.size <= METHOD_SIZE / 2 => (METHOD_SIZE, LOOP_LIMIT, InlineBudget::UNLIMITED),
            _ if runs_block => (METHOD_SIZE, LOOP_LIMIT, InlineBudget::WITH_BLOCK),
            _ if recursion_count > 0 && self.is_hot => (METHOD_SIZE / 2, FUNCTION_LIMIT, InlineBudget::UNLIMITED),
            _ if recursion_count > 0 => (0, 0, InlineBudget::MODEST),
            _ if self.is_in_tight_loop => (MAX_INLINED_SIZE, LOOP_LIMIT, InlineBudget::TIGHT_LOOP),
            _ if self.is_hot => hot,
            _ if code.size <= TINY_SIZE => (TINY_SIZE, LOOP_LIMIT, InlineBudget::MODEST),
            _ => (METHOD_SIZE / 2, FUNCTION_LIMIT, InlineBudget::MODEST),
        };
        let fits = |(max_size, function_limit, budget): (u32, usize, InlineBudget)| {
            let ignores_calls = code.size <= TINY_SIZE || function_limit == FUNCTION_LIMIT;
            (code.profiled || code.size <= TINY_SIZE || runs_block)
                && code.size <= max_size
                && (if ignores_calls { self.inst_count } else { self.weight() }) < function_limit
                && (runs_block || recursion_count <= MAX_RECURSION && known_cost.is_none_or(|cost| budget.covers(cost)))
        };
        match () {
            _ if fits(limits) => Decision::Attempt(limits.2),
            _ if !self.is_hot && fits(hot) => Decision::WhenHot,
            _ => Decision::Never,
        }
    }

    /// The largest block to decode, in words. A literal one shares its locals with the function.
    pub fn max_block_size(is_literal: bool) -> u32 {
        if is_literal { 2 * BLOCK_SIZE } else { METHOD_SIZE }
    }

    pub fn accepts_literal_block(&self, code: &Code) -> bool {
        let max_size = if self.is_hot || self.enters_loop { 2 * BLOCK_SIZE } else { BLOCK_SIZE };
        code.size <= max_size && self.weight() < BLOCK_LIMIT
    }

    /// Whether to inline a block that only a profile names.
    pub fn accepts_profiled_block(&self, code: &Code) -> bool {
        code.size <= METHOD_SIZE && code.profiled && self.inst_count < FUNCTION_LIMIT
    }

    pub fn accepts_clause(&self, code: &Code) -> bool {
        code.size <= if code.profiled { METHOD_SIZE } else { TINY_SIZE } && self.weight() < BLOCK_LIMIT
    }
}
