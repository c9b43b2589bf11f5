//! Global value numbering. Reuses repeated arithmetic, guards and loads, and loads of what was just stored.
//!
//! The front end peels the first iteration off tight loops, so this is also what hoists invariant code out of them.

use crate::analysis::{Cfg, Visit};
use crate::effects::Heap;
use crate::ir::{Block, Function, Op, Operands, Replacements, Value, resolve};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// When each part of the heap was last written. Later writes have higher numbers.
#[derive(Clone)]
struct Versions([u32; 64]);

impl Default for Versions {
    fn default() -> Self {
        Self([0; 64])
    }
}

fn heap_parts(heap: Heap) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(heap.bits()), |bits| Some(bits & bits.wrapping_sub(1)));
    rests.take_while(|bits| *bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

impl Versions {
    fn latest(&self, heap: Heap) -> u32 {
        heap_parts(heap).map(|part| self.0[part]).max().unwrap_or(0)
    }
}

type Key = (Op, Operands, u32);

#[derive(Default)]
struct Numbering {
    available: FxHashMap<Key, Value>,
    added: Vec<Key>,
    marks: Vec<usize>,
    at_end: SecondaryMap<Block, Versions>,
    clock: u32,
    replacements: Replacements,
}

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut numbering = Numbering::default();
    for visit in cfg.dominator_walk() {
        match visit {
            Visit::Enter(block) => numbering.enter(function, &cfg, block),
            Visit::Leave => numbering.leave(),
        }
    }
    function.replace(&numbering.replacements);
}

impl Numbering {
    fn write(&mut self, versions: &mut Versions, heap: Heap) {
        self.clock += 1;
        heap_parts(heap).for_each(|part| versions.0[part] = self.clock);
    }

    fn versions_at_start(&mut self, function: &Function, cfg: &Cfg, block: Block) -> Versions {
        let mut forward = cfg.predecessors[block].iter().filter(|from| !cfg.is_back_edge(**from, block));
        let mut versions = forward.next().map(|from| self.at_end[*from].clone()).unwrap_or_default();
        let mut changed = Heap::empty();
        for other in forward {
            let differing = (0..64).filter(|part| self.at_end[*other].0[*part] != versions.0[*part]);
            changed |= differing.map(|part| Heap::from_bits_retain(1 << part)).collect();
        }
        for inner in cfg.loop_at(block) {
            changed |= function.blocks[inner].insts.iter().map(|value| function.clobbers(*value)).collect();
        }
        self.write(&mut versions, changed);
        versions
    }

    fn enter(&mut self, function: &Function, cfg: &Cfg, block: Block) {
        self.marks.push(self.added.len());
        let mut versions = self.versions_at_start(function, cfg, block);
        for &value in &function.blocks[block].insts {
            let inst = &function.insts[value];
            let mut args: Operands = inst.args.iter().map(|arg| resolve(&self.replacements, *arg)).collect();
            let effects = inst.op.effects();
            if effects.is_reusable() {
                let key = (inst.op, args, versions.latest(effects.reads));
                self.replacements[value] = self.available.get(&key).copied();
                if self.replacements[value].is_none() {
                    self.add_available(key, value);
                }
                continue;
            }
            self.write(&mut versions, function.clobbers(value));
            let load = match inst.op {
                Op::Store(field) => Op::Load(field),
                Op::StoreElement => Op::LoadElement,
                _ => continue,
            };
            if let Some(stored) = args.pop() {
                self.add_available((load, args, versions.latest(effects.writes)), stored);
            }
        }
        self.at_end[block] = versions;
    }

    fn add_available(&mut self, key: Key, value: Value) {
        self.available.insert(key.clone(), value);
        self.added.push(key);
    }

    fn leave(&mut self) {
        let mark = self.marks.pop().unwrap_or(0);
        for key in self.added.drain(mark..) {
            self.available.remove(&key);
        }
    }
}
