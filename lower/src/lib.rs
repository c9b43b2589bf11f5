//! Lowers optimized HIR to Cranelift IR.
//!
//! All that this crate knows of the VM is in a [`Target`]: offsets, flags and addresses. It runs no code itself.
//!
//! Compiled functions take `(context, frame, env, self, first parameter, second parameter)`. The caller has written
//! the environment's header and the other parameters, and the function writes the rest of its frame when it first
//! needs to. It returns its result with the frame popped, or undef to exit to the interpreter.
#![forbid(unsafe_code)]

mod allocation;
mod boxing;
mod caches;
mod calls;
mod conditions;
mod dump;
mod frames;
mod instructions;
mod memory;
mod numbers;
mod side_exits;
mod stub;
mod target;

pub use caches::{CACHE_SIZE, DispatchEntry, IvarEntry, get_cache_index};
pub use dump::commented;
pub use side_exits::{Exit, ExitFrame, ExitState, ExitTable, Source, VirtualObject};
pub use stub::preserving_call_stub;
pub use target::{
    Allocator, ControlFrameWords, EnvHeaderWords, FieldOffsets, Layout, ProtectedCall, Services, SizePools, Target,
    UnitLinks,
};

use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use tancho_hir::Object;
use tancho_hir::analysis::Cfg;
use tancho_hir::ir::{Block, Function, Repr, Terminator, Value};

const WORD: ir::Type = types::I64;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// A function in Cranelift IR, and what its side exits must rebuild.
pub struct Lowered {
    /// The code. Where it calls itself, it does so as user function 0:0.
    pub function: ir::Function,
    /// The addresses of the user functions from 0:1 on.
    pub imports: Vec<u64>,
    /// Its side exits.
    pub exits: ExitTable,
}

/// Lowers a function whose frames have been placed. Returns `None` if its exit table would be too large.
pub fn lower(hir: &Function, target: &Target, links: UnitLinks, isa: &dyn TargetIsa) -> Option<Lowered> {
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params = vec![AbiParam::new(WORD); 4 + tancho_hir::REGISTER_PARAMETERS];
    signature.returns.push(AbiParam::new(WORD));
    let mut function = ir::Function::with_name_signature(ir::UserFuncName::user(0, 0), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);

    let cfg = Cfg::new(hir);
    let mut lowering = Lowering {
        hir,
        cfg: &cfg,
        layout: &target.layout,
        services: &target.services,
        links,
        params: builder.block_params(entry).to_vec(),
        b: builder,
        current: Function::ENTRY,
        blocks: SecondaryMap::new(),
        values: SecondaryMap::new(),
        kept_alive: memory::find_pointers_live_across_gc(hir, &cfg),
        calls: calls::Calls::default(),
        exits: side_exits::ExitTableBuilder::default(),
    };
    lowering.lower_blocks();
    let exits = lowering.finish_exits()?;
    lowering.finish_calls();
    lowering.b.seal_all_blocks();
    lowering.b.finalize(isa.frontend_config());
    let imports = lowering.calls.imports.into_iter().collect();
    Some(Lowered { function, imports, exits })
}

struct Lowering<'a> {
    hir: &'a Function,
    cfg: &'a Cfg,
    layout: &'a Layout,
    services: &'a Services,
    links: UnitLinks,
    b: FunctionBuilder<'a>,
    params: Vec<ir::Value>,
    current: Block,
    blocks: SecondaryMap<Block, Option<ir::Block>>,
    /// Each value lowered so far, with the block that defines it.
    values: SecondaryMap<Value, Option<(ir::Value, Block)>>,
    kept_alive: cranelift_entity::EntitySet<Value>,
    calls: calls::Calls,
    exits: side_exits::ExitTableBuilder,
}

fn machine_type(repr: Repr) -> ir::Type {
    match repr {
        Repr::Float => types::F64,
        Repr::Bool => types::I8,
        Repr::Object | Repr::Int | Repr::Void => WORD,
    }
}

impl Lowering<'_> {
    fn context(&self) -> ir::Value {
        self.params[0]
    }

    fn word(&mut self, bits: u64) -> ir::Value {
        self.b.ins().iconst(WORD, bits as i64)
    }

    fn object(&mut self, object: Object) -> ir::Value {
        self.word(object.0)
    }

    fn load(&mut self, base: ir::Value, offset: i32) -> ir::Value {
        self.b.ins().load(WORD, TRUSTED, base, offset)
    }

    fn store(&mut self, value: ir::Value, base: ir::Value, offset: i32) {
        self.b.ins().store(TRUSTED, value, base, offset);
    }

    fn cold_block(&mut self) -> ir::Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    /// Creates a block with one parameter of type `ty`, and returns both.
    fn join_block(&mut self, ty: ir::Type) -> (ir::Block, ir::Value) {
        let block = self.b.create_block();
        (block, self.b.append_block_param(block, ty))
    }

    fn jump_with(&mut self, block: ir::Block, value: ir::Value) {
        self.b.ins().jump(block, &[BlockArg::Value(value)]);
    }

    /// Continues in a new block if `test` is not zero, and else jumps to `otherwise`.
    fn continue_if(&mut self, test: ir::Value, otherwise: ir::Block) {
        let next = self.b.create_block();
        self.b.ins().brif(test, next, &[], otherwise, &[]);
        self.b.switch_to_block(next);
    }

    /// Continues in a new block if `test` is zero, and else jumps to `otherwise`.
    fn continue_unless(&mut self, test: ir::Value, otherwise: ir::Block) {
        let next = self.b.create_block();
        self.b.ins().brif(test, otherwise, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    fn block(&self, block: Block) -> ir::Block {
        self.blocks[block].expect("the block is reachable")
    }

    /// The machine value of `value` at the current point.
    fn value(&mut self, value: Value) -> ir::Value {
        if instructions::is_lowered_at_uses(self.hir.insts[value].op) {
            return self.lower_inst(value).expect("an operand has a result");
        }
        self.values[value].expect("the value is defined before its use").0
    }

    fn values(&mut self, values: &[Value]) -> Vec<ir::Value> {
        values.iter().map(|value| self.value(*value)).collect()
    }

    fn lower_blocks(&mut self) {
        for &block in &self.cfg.order {
            let lowered = self.b.create_block();
            self.blocks[block] = Some(lowered);
            let data = &self.hir.blocks[block];
            if data.cold || matches!(data.terminator, Terminator::Exit(..)) && block != Function::ENTRY {
                self.b.set_cold_block(lowered);
            }
            for &param in &data.params {
                let ty = machine_type(self.hir.insts[param].repr);
                self.values[param] = Some((self.b.append_block_param(lowered, ty), block));
            }
        }
        let first = self.block(Function::ENTRY);
        self.b.ins().jump(first, &[]);
        for &block in &self.cfg.order {
            self.current = block;
            self.b.switch_to_block(self.block(block));
            for &value in &self.hir.blocks[block].insts {
                self.b.set_srcloc(ir::SourceLoc::new(value.as_u32()));
                if !instructions::is_lowered_at_uses(self.hir.insts[value].op) {
                    self.values[value] = self.lower_inst(value).map(|lowered| (lowered, block));
                }
            }
            self.b.set_srcloc(ir::SourceLoc::default());
            self.lower_terminator(&self.hir.blocks[block].terminator);
        }
    }
}
