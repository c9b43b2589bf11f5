//! Which Regexp patterns are compiled, and their code.
//!
//! The VM names a pattern by the address of its bytecode, and says when that is freed. Equal patterns share one
//! [`SharedPattern`], which outlives the last of them by a few GCs, since a program may be about to build it again.

use crate::Jit;
use crate::code::arena::Code;
use crate::code::unit::UnitId;
use crate::compile::compiler::{CompileError, Input, Job, Outcome};
use crate::diagnostics::dump::{Dump, Format};
use crate::stats::Event;
use anyhow::Context as _;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::{Cell, OnceCell};
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;
use tancho_lower::get_cache_index;
use tancho_regexp::{ByteSet, Entry, Matcher, Scratch, Source, Subject, Unicode};

/// Patterns whose hashes are equal modulo this share a counter, which only makes them hot sooner.
const COUNTER_COUNT: usize = 4096;
/// About what an element of [`Patterns::by_address`] takes.
const HANDLE_BYTES: isize = 48;
/// The code of a pattern with no Regexp is freed at this age, to which a GC adds 1, or 4 if it is major.
const MAX_ORPHAN_AGE: u8 = 8;
/// A bailout adds this to the penalty of a pattern, and each search takes 1 off.
const BAILOUT_PENALTY: u16 = 32;
/// From this penalty on, searches go straight to the VM. So code that always bails out is tried once in 32 searches.
const MAX_PENALTY: u16 = 4 * BAILOUT_PENALTY;

/// A pattern as the VM has it, for the duration of one search.
pub trait VmPattern {
    /// The address of its bytecode.
    fn get_address(&self) -> u64;
    /// Calls `visit` with its source.
    fn with_source<T>(&self, visit: impl FnOnce(&Source) -> T) -> T;
    /// Its text and where it is being matched, for dumps and reports.
    fn describe(&self) -> String;
    /// The VM's functions for characters that are not ASCII.
    fn get_unicode(&self) -> Unicode;
}

#[derive(Default)]
pub(crate) struct Patterns {
    by_address: FxHashMap<u64, Handle>,
    by_hash: FxHashMap<u64, Rc<SharedPattern>>,
    /// The cost of the searches with patterns that are not shared yet.
    counters: Vec<u32>,
    /// The pattern of each job that has not been received, and whether its code records groups.
    jobs: FxHashMap<UnitId, (Rc<SharedPattern>, bool)>,
}

/// The first bytes of the patterns that have failed to match at a given position, by the address of their bytecode.
///
/// A lexer tries one pattern after another, and most fail on the first byte. This says so with one load.
pub(crate) struct FirstByteCache(Box<[Cell<(u64, ByteSet)>; Self::SIZE]>);

impl FirstByteCache {
    const SIZE: usize = 1024;

    pub fn new() -> Self {
        Self(Box::new(std::array::from_fn(|_| Cell::default())))
    }

    #[inline]
    fn get_entry(&self, address: u64) -> &Cell<(u64, ByteSet)> {
        &self.0[get_cache_index(address) % Self::SIZE]
    }
}

enum Handle {
    Cold { hash: u64 },
    Shared(Rc<SharedPattern>),
}

/// A hot pattern.
struct SharedPattern {
    source: Source<'static>,
    title: String,
    /// The code that only records group 0, and that which records all groups.
    variants: [Variant; 2],
    /// Why it is not compiled, if it will never be.
    refusal: OnceCell<String>,
    penalty: Cell<u16>,
    orphan_age: Cell<u8>,
    bytes: Cell<usize>,
}

#[derive(Default)]
struct Variant {
    job: Cell<Option<UnitId>>,
    program: OnceCell<Program>,
}

struct Program {
    entry: Entry,
    matcher: Matcher,
    _code: Code,
}

/// What a search must find out.
#[derive(Clone, Copy)]
pub struct SearchMode {
    /// Whether a match must start where the search does.
    pub is_anchored: bool,
    /// Whether the groups after group 0 will be read.
    pub needs_groups: bool,
}

/// The search was not done, so the VM must do it.
pub struct NotSearched;

impl SharedPattern {
    #[inline]
    fn find_program(&self, needs_groups: bool) -> Option<&Program> {
        self.variants[1].program.get().or_else(|| self.variants[0].program.get().filter(|_| !needs_groups))
    }
}

impl Jit {
    /// Whether the pattern whose bytecode is at `address` is known not to match in front of `byte`.
    #[inline(always)]
    pub fn rejects_first_byte(&self, address: u64, byte: u8) -> bool {
        let (cached_address, first_bytes) = self.first_bytes.get_entry(address).get();
        let is_rejected = cached_address == address && !first_bytes.contains(byte);
        self.stats.borrow_mut().regexp_search_count += u64::from(is_rejected);
        is_rejected
    }

    /// Searches `subject` with the code of the pattern whose bytecode is at `address`. See [`Matcher::search`].
    #[inline(always)]
    pub fn search_pattern(
        &self,
        address: u64,
        scratch: &mut Scratch,
        subject: &Subject,
        mode: SearchMode,
    ) -> Result<Option<usize>, NotSearched> {
        let patterns = self.patterns.borrow();
        let Some(Handle::Shared(pattern)) = patterns.by_address.get(&address) else { return Err(NotSearched) };
        let program = pattern.find_program(mode.needs_groups).ok_or(NotSearched)?;
        // A loop of searches relies on Onigmo to check for interrupts.
        if scratch.was_search_long() && self.vm.is_interrupted() {
            return Err(NotSearched);
        }
        if pattern.penalty.get() > 0 && pattern.penalty.replace(pattern.penalty.get() - 1) >= MAX_PENALTY {
            return Err(NotSearched);
        }
        let result = program.matcher.search(program.entry, scratch, subject, mode.is_anchored);
        if mode.is_anchored && result == Ok(None) {
            self.first_bytes.get_entry(address).set((address, program.matcher.first_bytes));
        }
        result
            .inspect(|_| self.stats.borrow_mut().regexp_search_count += 1)
            .map_err(|it| self.record_bailout(pattern, &it))
    }

    #[cold]
    fn record_bailout(&self, pattern: &SharedPattern, reason: &dyn ToString) -> NotSearched {
        pattern.penalty.update(|penalty| penalty + BAILOUT_PENALTY);
        self.record_regexp_event(pattern, reason);
        NotSearched
    }

    fn record_regexp_event(&self, pattern: &SharedPattern, reason: &dyn ToString) {
        if self.options.stats {
            self.stats.borrow_mut().record_event(Event::RegexpFallback, pattern.title.clone(), reason.to_string());
        }
    }

    /// Counts a search that [`Self::search_pattern`] has not done as `cost` calls, and has `vm_pattern` compiled once it
    /// is hot. Returns whether it has gained the code for this search.
    pub fn heat_pattern(&self, vm_pattern: &impl VmPattern, needs_groups: bool, cost: u32) -> bool {
        let Some((pattern, is_new)) = self.share_pattern(vm_pattern, cost) else { return false };
        if pattern.find_program(needs_groups).is_some() {
            return is_new;
        }
        if let Some(reason) = pattern.refusal.get() {
            self.record_regexp_event(&pattern, reason);
            return false;
        }
        match pattern.variants[usize::from(needs_groups)..].iter().find_map(|variant| variant.job.get()) {
            Some(unit) => self.receive_job(unit),
            None if self.has_memory() && !self.is_queue_full() && self.vm.can_compile() => {
                self.compile_pattern(
                    &pattern,
                    needs_groups || pattern.source.group_count == 0,
                    vm_pattern.get_unicode(),
                );
            }
            None => {}
        }
        pattern.find_program(needs_groups).is_some()
    }

    /// The shared form of `vm_pattern`, if an equal pattern has one or `cost` makes it hot, and whether it is newly attached.
    fn share_pattern(&self, vm_pattern: &impl VmPattern, cost: u32) -> Option<(Rc<SharedPattern>, bool)> {
        let (address, patterns) = (vm_pattern.get_address(), &mut *self.patterns.borrow_mut());
        let hash = match patterns.by_address.get(&address) {
            Some(Handle::Shared(pattern)) => return Some((pattern.clone(), false)),
            Some(Handle::Cold { hash }) => *hash,
            None if !self.has_memory() => return None,
            None => {
                let hash = vm_pattern.with_source(|source| FxBuildHasher.hash_one(source));
                patterns.by_address.insert(address, Handle::Cold { hash });
                self.adjust_metadata_bytes(HANDLE_BYTES);
                hash
            }
        };
        if !patterns.by_hash.contains_key(&hash) {
            patterns.counters.resize(COUNTER_COUNT, 0);
            let counter = &mut patterns.counters[(hash >> 32) as usize % COUNTER_COUNT];
            *counter = counter.saturating_add(cost);
            if *counter < self.options.call_threshold || !self.has_memory() {
                return None;
            }
            *counter = 0;
            patterns.by_hash.insert(hash, Rc::new(self.create_shared_pattern(vm_pattern)));
        }
        let pattern = patterns.by_hash.get(&hash).filter(|it| vm_pattern.with_source(|source| it.source == *source))?;
        pattern.orphan_age.set(0);
        patterns.by_address.insert(address, Handle::Shared(pattern.clone()));
        Some((pattern.clone(), true))
    }

    fn create_shared_pattern(&self, vm_pattern: &impl VmPattern) -> SharedPattern {
        let options = &self.options;
        let needs_title = options.stats || options.perf || !options.dump.is_empty() || !options.only.is_empty();
        let pattern = SharedPattern {
            source: vm_pattern.with_source(|source| source.to_owned()),
            title: if needs_title { vm_pattern.describe() } else { "Regexp".into() },
            variants: Default::default(),
            refusal: OnceCell::new(),
            penalty: Cell::new(0),
            orphan_age: Cell::new(0),
            bytes: Cell::new(0),
        };
        self.add_pattern_bytes(
            &pattern,
            size_of::<SharedPattern>() + pattern.source.estimate_bytes() + pattern.title.len(),
        );
        if !options.is_selected(&pattern.title) {
            _ = pattern.refusal.set("TANCHO_ONLY does not name it".into());
        }
        pattern
    }

    fn add_pattern_bytes(&self, pattern: &SharedPattern, bytes: usize) {
        pattern.bytes.update(|total| total + bytes);
        self.adjust_metadata_bytes(bytes as isize);
    }

    fn compile_pattern(&self, pattern: &Rc<SharedPattern>, records_groups: bool, unicode: Unicode) {
        let (start, unit) = (Instant::now(), self.next_unit.replace(self.next_unit.get() + 1));
        pattern.variants[usize::from(records_groups)].job.set(Some(unit));
        self.patterns.borrow_mut().jobs.insert(unit, (pattern.clone(), records_groups));
        let input = Input::Regexp { source: Box::new(pattern.source.clone()), records_groups, unicode };
        let dump = Dump::for_regexp(&pattern.title, &self.options.dump);
        let demand = Arc::new(self.options.call_threshold.into());
        self.submit(Job { unit, input, demand, dump }, pattern.source.estimate_bytes());
        self.record_pause(start);
    }

    /// Installs the code of a pattern, or gives `outcome` back if it is that of an iseq.
    pub(crate) fn receive_pattern(&self, outcome: Outcome) -> Option<Outcome> {
        let Some((pattern, records_groups)) = self.patterns.borrow_mut().jobs.remove(&outcome.unit) else {
            return Some(outcome);
        };
        let variant = &pattern.variants[usize::from(records_groups)];
        variant.job.set(None);
        let refusal = match outcome.result?.map(|it| (self.arena.install(it.code), it.matcher, it.dump)) {
            Ok((Ok(code), Some(matcher), dump)) => {
                self.write_dumps(outcome.unit, &dump, &code);
                self.add_pattern_bytes(&pattern, matcher.estimate_bytes());
                self.stats.borrow_mut().compiled_regexp_count += 1;
                // SAFETY: the code has this signature, and the program keeps it and its tables alive.
                let entry = unsafe { std::mem::transmute::<usize, Entry>(code.address() as usize) };
                _ = variant.program.set(Program { entry, matcher, _code: code });
                return None;
            }
            Ok(_) => {
                self.stats.borrow_mut().out_of_memory_count += 1;
                "there is no memory for its code".into()
            }
            Err(CompileError::Internal(message)) => {
                self.record_compile_error(pattern.title.clone(), message.clone());
                message
            }
            Err(error) => error.to_string(),
        };
        _ = pattern.refusal.set(refusal);
        None
    }

    /// Compiles `vm_pattern` just to show one stage of it.
    pub fn dump_pattern(&self, vm_pattern: &impl VmPattern, format: Format) -> anyhow::Result<String> {
        let source = Box::new(vm_pattern.with_source(|source| source.to_owned()));
        let input = Input::Regexp { source, records_groups: true, unicode: vm_pattern.get_unicode() };
        let job = Job { unit: 0, input, demand: Arc::default(), dump: Dump::for_regexp("", &[format]) };
        let compiled = self.compiler.run(job).result.context("the compile was dropped")?;
        Ok(compiled.context("the Regexp is not compiled")?.dump.texts.into_iter().map(|(_, text)| text).collect())
    }

    /// Must be called before the bytecode at `address` is freed.
    pub fn forget_pattern(&self, address: u64) {
        if self.patterns.borrow_mut().by_address.remove(&address).is_some() {
            self.first_bytes.get_entry(address).take();
            self.adjust_metadata_bytes(-HANDLE_BYTES);
        }
    }

    /// Frees the code of the patterns that have had no Regexp for long enough. It must be called once per GC.
    pub fn sweep_patterns(&self, is_major: bool) {
        self.patterns.borrow_mut().by_hash.retain(|_, pattern| {
            if Rc::strong_count(pattern) == 1 {
                pattern.orphan_age.update(|age| age + if is_major { 4 } else { 1 });
            }
            let is_kept = pattern.orphan_age.get() < MAX_ORPHAN_AGE;
            self.adjust_metadata_bytes(if is_kept { 0 } else { -(pattern.bytes.get() as isize) });
            is_kept
        });
    }
}
