//! The state that all Ractors share.

use crate::code::arena::{Arena, MAX_ARENA_BYTES};
use crate::code::unit::{Unit, UnitId};
use crate::compile::compiler::Compiler;
use crate::invalidation::Assumptions;
use crate::regexps::{FirstByteCache, Patterns};
use crate::stats::Stats;
use crate::{Entry, EntryKind, IseqPayload, Options, Vm};
use anyhow::{Context as _, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use tancho_hir::bytecode::Pc;
use tancho_hir::{Host, Object};
use tancho_lower::Target;

/// The JIT of one VM.
pub struct Jit {
    /// How it is set up.
    pub options: Options,
    /// What it has done.
    pub stats: RefCell<Stats>,
    pub(crate) vm: Box<dyn Vm>,
    pub(crate) compiler: Arc<Compiler>,
    pub(crate) arena: Rc<Arena>,
    /// What calls run while there is no compiled code.
    pub(crate) stub: Entry,
    /// The units that are valid, and the invalid ones that have not freed their tables yet.
    pub(crate) units: RefCell<FxHashMap<UnitId, Rc<Unit>>>,
    pub(crate) newly_invalid: RefCell<Vec<UnitId>>,
    pub(crate) next_unit: Cell<UnitId>,
    pub(crate) assumptions: RefCell<Assumptions>,
    /// The classes that have had an instance gain a singleton class.
    pub(crate) volatile_classes: RefCell<FxHashSet<Object>>,
    /// Each installed unit that has its tables, by the address of its code.
    pub(crate) units_by_address: RefCell<BTreeMap<u64, Rc<Unit>>>,
    /// The iseq and method entry of the request being built.
    pub(crate) build_roots: Cell<[Object; 2]>,
    pub(crate) metadata_bytes: Cell<usize>,
    /// The memory of each job that has been queued and not received yet, and the sum of those.
    pub(crate) job_bytes: RefCell<FxHashMap<UnitId, usize>>,
    pub(crate) queued_bytes: Cell<usize>,
    pub(crate) patterns: RefCell<Patterns>,
    pub(crate) first_bytes: FirstByteCache,
    pub(crate) has_dump_error: Cell<bool>,
    random: Cell<u64>,
}

impl Jit {
    /// Fails if this machine cannot run generated code. Calls go to `stub` until their callee is compiled.
    pub fn new(options: Options, vm: Box<dyn Vm>, target: Target, stub: Entry) -> Result<Self> {
        let arena_bytes = options.memory_limit_bytes().min(MAX_ARENA_BYTES);
        let arena = Arena::reserve(arena_bytes).with_context(|| {
            let size = arena_bytes >> 20;
            format!("cannot reserve {size} MiB of address space for code; raise `ulimit -v` or lower TANCHO_MEM_SIZE")
        })?;
        Ok(Self {
            compiler: Arc::new(Compiler::new(target, options.disabled_passes.clone(), &arena)?),
            arena,
            random: Cell::new(options.seed.into()),
            options,
            stats: RefCell::default(),
            vm,
            stub,
            units: RefCell::default(),
            newly_invalid: RefCell::default(),
            next_unit: Cell::new(1),
            assumptions: RefCell::default(),
            volatile_classes: RefCell::default(),
            units_by_address: RefCell::default(),
            build_roots: Cell::default(),
            metadata_bytes: Cell::new(0),
            job_bytes: RefCell::default(),
            queued_bytes: Cell::new(0),
            patterns: RefCell::default(),
            first_bytes: FirstByteCache::new(),
            has_dump_error: Cell::new(false),
        })
    }

    /// The next pseudorandom number, for the stress modes.
    pub fn random(&self) -> u32 {
        self.random
            .set(self.random.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
        (self.random.get() >> 33) as u32
    }

    pub(crate) fn query_host<T>(&self, query: impl FnOnce(&dyn Host) -> T) -> T {
        let (mut query, mut result) = (Some(query), None);
        self.vm.with_host(&mut |host| result = query.take().map(|query| query(host)));
        result.expect("`with_host` calls its argument")
    }

    /// The file and line of the instruction at `pc` in `iseq`.
    pub fn location(&self, iseq: Object, pc: Pc) -> String {
        let (file, line) = self.query_host(|host| host.source_location(iseq, pc));
        format!("{file}:{line}")
    }

    pub(crate) fn title(&self, iseq: Object, kind: EntryKind) -> String {
        let (suffix, pc) = match kind {
            EntryKind::Call => ("", 0),
            EntryKind::Loop(pc) => (" (loop)", pc),
            EntryKind::Exception(pc) => (" (exception)", pc),
        };
        format!("{} {}{suffix}", self.query_host(|host| host.describe(iseq)), self.location(iseq, pc))
    }

    /// The payload for an `iseq` that has none yet. [`Self::forget`] must be called before it is dropped.
    pub fn create_payload(&self, iseq: Object) -> IseqPayload {
        self.adjust_metadata_bytes(size_of::<IseqPayload>() as isize);
        IseqPayload::new(iseq, self.stub)
    }
}
