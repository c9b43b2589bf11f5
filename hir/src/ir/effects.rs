//! What an instruction can read, change or cause. Passes decide from this what they may move or remove.

use crate::object::Id;

bitflags::bitflags! {
    /// Disjoint parts of memory.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
    pub struct Heap: u64 {
        /// The shape of any object.
        const SHAPE = 1;
        /// The class of objects that may gain a singleton class.
        const CLASS = 1 << 1;
        /// The frozen, shared and other flags of any object.
        const FLAGS = 1 << 2;
        /// The length of any Array.
        const LENGTH = 1 << 3;
        /// Where any object keeps its contents.
        const BUFFER = 1 << 4;
        /// The elements of any Array.
        const ELEMENTS = 1 << 5;
        /// The length and bytes of any String.
        const STRING = 1 << 6;
        /// The contents of any Hash or Set.
        const HASH = 1 << 7;
        /// Whatever only calls can change.
        const OTHER = 1 << 8;
        /// Global variables.
        const GLOBALS = 1 << 9;
        /// Local variables kept in memory, split by offset.
        const LOCALS = 0x7f << 10;
        /// Instance variables and Struct members, split by name.
        const FIELDS = !0 << 17;
    }
}

impl Heap {
    fn select_part(self, key: u64) -> Self {
        Self::from_bits_retain(
            1 << (u64::from(self.bits().trailing_zeros()) + key % u64::from(self.bits().count_ones())),
        )
    }

    /// The part of [`Self::FIELDS`] that holds the fields called `name`.
    pub fn field(name: Id) -> Self {
        Self::FIELDS.select_part(name.0 >> 4)
    }

    /// The part of [`Self::LOCALS`] that holds the locals at `offset`.
    pub fn local(offset: i32) -> Self {
        Self::LOCALS.select_part(offset.unsigned_abs().into())
    }
}

bitflags::bitflags! {
    /// What an instruction does besides reading and writing memory.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Behaviour: u8 {
        /// It may leave through a side exit.
        const EXITS = 1;
        /// Its result has an identity of its own, and the GC may run.
        const ALLOCATES = 1 << 1;
        /// It may raise, run Ruby or look at frames, so every frame must be on the VM stack.
        const RUNS_RUBY = 1 << 2;
        /// It must happen each time, even though nothing that is modelled here changes.
        const REQUIRED = 1 << 3;
        /// It may return [`crate::Object::UNDEF`] to say that the interpreter has taken over.
        const UNWINDS = 1 << 4;
    }
}

/// The effects of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Effects {
    pub reads: Heap,
    pub writes: Heap,
    pub behaviour: Behaviour,
}

impl Effects {
    /// The result depends on the operands alone.
    pub const PURE: Self = Self { reads: Heap::empty(), writes: Heap::empty(), behaviour: Behaviour::empty() };
    /// Leaves through a side exit if a condition fails.
    pub const GUARD: Self = Self::PURE.and(Behaviour::EXITS);
    /// Neither merged nor dropped.
    pub const REQUIRED: Self = Self::PURE.and(Behaviour::REQUIRED);
    /// Allocates an object.
    pub const ALLOCATES: Self = Self::PURE.and(Behaviour::ALLOCATES);
    /// Can do anything.
    pub const CALL: Self = Self { reads: Heap::all(), writes: Heap::all(), behaviour: Behaviour::RUNS_RUBY };
    /// Can do anything, and may run compiled code that takes a side exit.
    pub const SEND: Self = Self::CALL.and(Behaviour::UNWINDS);

    /// These effects and `behaviour`.
    pub const fn and(self, behaviour: Behaviour) -> Self {
        Self { behaviour: self.behaviour.union(behaviour), ..self }
    }

    /// These effects and a read of `heap`.
    pub const fn reading(self, heap: Heap) -> Self {
        Self { reads: self.reads.union(heap), ..self }
    }

    /// These effects and a write of `heap`.
    pub const fn writing(self, heap: Heap) -> Self {
        Self { writes: self.writes.union(heap), ..self }
    }

    /// Whether the effects include any of `behaviour`.
    pub fn has(self, behaviour: Behaviour) -> bool {
        self.behaviour.intersects(behaviour)
    }

    /// Whether the instruction can be removed if its result is unused.
    pub fn is_removable(self) -> bool {
        self.writes.is_empty() && (self.behaviour - Behaviour::ALLOCATES).is_empty()
    }

    /// Whether an equal earlier instruction can replace this one while what it reads is unchanged.
    pub fn is_reusable(self) -> bool {
        self.writes.is_empty() && (self.behaviour - Behaviour::EXITS).is_empty()
    }
}
