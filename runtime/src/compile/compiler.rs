//! From built HIR to machine code.
//!
//! Nothing here touches the VM, executable memory or environment variables, so it can run on any thread. That is why
//! errors are not `anyhow::Error`s: making one calls `getenv`, which races with `ENV[]=`.

use crate::code::arena::Arena;
use crate::code::machine_code::MachineCode;
use crate::code::unit::{Unit, UnitId};
use crate::diagnostics::dump::{Dump, Format};
use anyhow::{Context as _, anyhow};
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::{Duration, Instant};
use tancho_hir::ir::Function;
use tancho_lower::{ExitTable, Target, UnitLinks};
use tancho_regexp::{Matcher, Source, Unicode, Unsupported};

/// A function waiting to be compiled.
pub struct Job {
    pub unit: UnitId,
    pub input: Input,
    /// Jobs in more demand go first, and one whose unit is invalid has `u32::MAX`.
    pub demand: Arc<AtomicU32>,
    pub dump: Dump,
}

/// What a job starts from.
pub enum Input {
    /// The HIR of an iseq.
    Hir(Box<Function>, UnitLinks),
    /// Cranelift IR that has no side exits and no direct calls.
    Clif(Box<ir::Function>),
    /// The arguments of [`tancho_regexp::compile`].
    Regexp { source: Box<Source<'static>>, records_groups: bool, unicode: Unicode },
}

impl Job {
    pub fn for_unit(unit: &Unit, function: Function, dump: Dump) -> Self {
        Self { unit: unit.id, input: Input::Hir(Box::new(function), unit.links()), demand: unit.demand.clone(), dump }
    }
}

impl Input {
    pub fn instruction_count(&self) -> usize {
        match self {
            Self::Hir(function, _) => function.insts.len(),
            Self::Clif(function) => function.dfg.num_insts(),
            Self::Regexp { source, .. } => source.bytecode.len() / 4,
        }
    }
}

pub struct Compiled {
    pub code: MachineCode,
    pub exits: ExitTable,
    pub inlined_frames: usize,
    pub is_leaf: bool,
    pub has_loop: bool,
    /// What goes with the code of a Regexp.
    pub matcher: Option<Matcher>,
    pub dump: Dump,
}

/// Why a method, block or Regexp is left to the VM.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("the method is too large to compile")]
    TooLarge,
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// A bug in the compiler.
    #[error("{0}")]
    Internal(String),
}

pub struct Outcome {
    pub unit: UnitId,
    /// Nothing if the job was dropped unfinished.
    pub result: Option<Result<Compiled, CompileError>>,
    pub time: Duration,
}

pub struct Compiler {
    isa: OwnedTargetIsa,
    pub target: Target,
    disabled_passes: Vec<&'static str>,
}

/// The buffers for a function of more instructions than this are given back.
const MAX_KEPT_CONTEXT: usize = 3000;

thread_local! {
    /// Cranelift's buffers, which take much of its time to make anew.
    static CONTEXT: std::cell::Cell<Option<Context>> = const { std::cell::Cell::new(None) };
    static IS_CATCHING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Allocates the compiler's thread-local storage.
pub fn initialize_thread() {
    CONTEXT.set(None);
}

/// Whether a panic on this thread would be counted as a compile error, and so needs no message.
pub fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}

/// Runs part of the compiler, and turns a panic into an error.
pub fn catch_panics<T>(work: impl FnOnce() -> Result<T, CompileError>) -> Result<T, CompileError> {
    IS_CATCHING.set(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    result.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(CompileError::Internal(format!("the compiler panicked: {}", message.unwrap_or("no message"))))
    })
}

impl Compiler {
    /// Also installs the stub that all code shares in `arena`, which shows that executable memory can be had.
    pub fn new(target: Target, disabled_passes: Vec<&'static str>, arena: &Rc<Arena>) -> anyhow::Result<Self> {
        let mut flags = settings::builder();
        // The HIR passes have done all that Cranelift's mid-end would, and it costs a third of the compile time.
        flags.set("opt_level", "none")?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
        flags.set("preserve_frame_pointers", "true")?;
        flags.set("enable_probestack", "true")?;
        flags.set("probestack_strategy", "inline")?;
        let isa = cranelift_native::builder().map_err(|cause| anyhow!(cause))?.finish(settings::Flags::new(flags))?;
        let mut compiler = Self { isa, target, disabled_passes };
        let stub = tancho_lower::preserving_call_stub(&*compiler.isa);
        let stub = compiler.compile(Input::Clif(Box::new(stub)), Dump::default())?.code;
        let stub = arena.install(stub).context("cannot make memory executable; allow that for this process")?;
        compiler.target.services.preserving_call = stub.address();
        compiler.target.services.within_reach = arena.within_reach();
        std::mem::forget(stub);
        Ok(compiler)
    }

    pub fn run(&self, job: Job) -> Outcome {
        let start = Instant::now();
        Outcome {
            unit: job.unit,
            result: Some(catch_panics(|| self.compile(job.input, job.dump))),
            time: start.elapsed(),
        }
    }

    fn compile(&self, input: Input, mut dump: Dump) -> Result<Compiled, CompileError> {
        match input {
            Input::Hir(function, links) => self.compile_hir(*function, links, dump),
            Input::Clif(function) => self.emit(*function, &[], dump),
            Input::Regexp { source, records_groups, unicode } => {
                let (function, matcher) = tancho_regexp::compile(&source, records_groups, unicode, &*self.isa)?;
                dump.add(Format::Clif, || function.to_string());
                Ok(Compiled { matcher: Some(matcher), ..self.emit(function, &[], dump)? })
            }
        }
    }

    fn compile_hir(&self, mut function: Function, links: UnitLinks, mut dump: Dump) -> Result<Compiled, CompileError> {
        tancho_hir::passes::optimize(&mut function, &self.disabled_passes, |pass, function| {
            dump.after_pass(pass, function)
        });
        dump.add(Format::Hir, || function.to_string());
        let lowered = tancho_lower::lower(&function, &self.target, links, &*self.isa).ok_or(CompileError::TooLarge)?;
        dump.after_lowering(&function, &lowered.function, &*self.isa);
        Ok(Compiled {
            exits: lowered.exits,
            inlined_frames: function.frames.len() - 1,
            is_leaf: tancho_hir::analysis::is_leaf(&function),
            has_loop: tancho_hir::analysis::has_loop(&function),
            ..self.emit(lowered.function, &lowered.imports, dump)?
        })
    }

    /// Runs Cranelift. `imports` has the addresses of the functions that `function` calls directly.
    fn emit(&self, function: ir::Function, imports: &[u64], mut dump: Dump) -> Result<Compiled, CompileError> {
        let mut context = CONTEXT.take().unwrap_or_else(Context::new);
        context.clear();
        context.func = function;
        context.set_disasm(dump.includes(Format::Asm));
        context
            .compile(&*self.isa, &mut ControlPlane::default())
            .map_err(|error| CompileError::Internal(format!("{:?}", error.inner)))?;
        let compiled = context.take_compiled_code().expect("the compile has succeeded");
        let code = MachineCode::new(&compiled, &context.func, imports);
        if context.func.dfg.num_insts() <= MAX_KEPT_CONTEXT {
            CONTEXT.set(Some(context));
        }
        dump.add(Format::Asm, || compiled.vcode.unwrap_or_default());
        let exits = ExitTable::default();
        Ok(Compiled { code, exits, inlined_frames: 0, is_leaf: false, has_loop: false, matcher: None, dump })
    }
}
