//! One compiled function, from when its HIR is built until its method or block is collected.

use crate::Entry;
use crate::code::arena::Code;
use crate::code::cells::{DenseCell, UnitCell};
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use tancho_hir::Object;
use tancho_hir::bytecode::Pc;
use tancho_hir::host::Assumption;
use tancho_lower::{ExitTable, UnitLinks};

/// Tells units apart, also after they are gone.
pub type UnitId = u32;

/// Where a compiled function takes over from the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// At the start of a new frame.
    Call,
    /// In a running frame, at the instruction that counts a loop's iterations.
    Loop(Pc),
    /// In a running frame, at the instruction where it resumes after an exception.
    Exception(Pc),
}

impl EntryKind {
    /// The pc of an entry into a running frame.
    pub fn osr_pc(self) -> Option<Pc> {
        match self {
            Self::Call => None,
            Self::Loop(pc) | Self::Exception(pc) => Some(pc),
        }
    }
}

/// A compiled function.
pub struct Unit {
    is_valid: Cell<bool>,
    pub(crate) cell: DenseCell<UnitCell>,
    /// Units are numbered in the order in which they were built, so this also says when.
    pub(crate) id: UnitId,
    pub(crate) iseq: Object,
    pub(crate) kind: EntryKind,
    pub(crate) code: OnceCell<Code>,
    /// How often it has been requested while waiting to be compiled.
    pub(crate) demand: Arc<AtomicU32>,
    pub(crate) details: RefCell<Option<Box<Details>>>,
}

/// What only valid code needs.
#[derive(Default)]
pub struct Details {
    pub references: Box<[Object]>,
    pub assumptions: Box<[Assumption]>,
    pub exits: ExitTable,
    pub has_loop: bool,
    /// How often each exit that a better profile could avoid has been taken.
    pub mispredictions: Vec<(u32, u32)>,
    /// The memory that all this takes.
    pub bytes: usize,
}

impl Unit {
    pub(crate) fn new(id: UnitId, iseq: Object, kind: EntryKind, details: Details) -> Self {
        let details = RefCell::new(Some(Box::new(details)));
        let cell = DenseCell::<UnitCell>::new();
        cell.can_continue.store(true, Ordering::Relaxed);
        Self { is_valid: Cell::new(true), cell, id, iseq, kind, code: OnceCell::new(), demand: Arc::default(), details }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.is_valid.get()
    }

    /// Returns whether it was valid until now.
    pub(crate) fn invalidate(&self) -> bool {
        self.demand.store(u32::MAX, Ordering::Relaxed);
        self.cell.can_continue.store(false, Ordering::Relaxed);
        self.is_valid.replace(false)
    }

    pub(crate) fn links(&self) -> UnitLinks {
        UnitLinks {
            unit: std::ptr::from_ref(self) as u64,
            valid: self.cell.can_continue.as_ptr() as u64,
            calls_until_hot: self.cell.calls_until_hot.as_ptr() as u64,
        }
    }

    pub(crate) fn entry(&self) -> Option<Entry> {
        // SAFETY: the code of a unit was lowered with this signature.
        self.code.get().map(|code| unsafe { std::mem::transmute::<u64, Entry>(code.address()) })
    }

    /// Counts the exit at `index`, and returns how often it has been taken.
    pub(crate) fn count_misprediction(&self, index: u32) -> u32 {
        let mut details = self.details.borrow_mut();
        let Some(taken) = details.as_mut().map(|details| &mut details.mispredictions) else { return 0 };
        let slot = taken.iter().position(|(exit, _)| *exit == index).unwrap_or_else(|| {
            taken.push((index, 0));
            taken.len() - 1
        });
        taken[slot].1 = (taken[slot].1 + 1).min(1 << 20);
        taken[slot].1
    }

    pub(crate) fn misprediction_count(&self) -> u32 {
        self.details.borrow().as_ref().map_or(0, |details| details.mispredictions.iter().map(|(_, count)| count).sum())
    }

    pub(crate) fn clear_references(&self) {
        if let Some(details) = self.details.borrow_mut().as_mut() {
            details.references = Box::default();
        }
    }

    /// The heap objects that its code names.
    pub(crate) fn references(&self) -> Ref<'_, [Object]> {
        Ref::map(self.details.borrow(), |details| details.as_ref().map_or(&[][..], |details| &details.references))
    }
}
