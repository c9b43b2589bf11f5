//! Checks that this Ruby is supported, and only then installs Tancho's hooks in it.

use crate::embedding::Embedding;
use crate::entry::{call, osr};
use crate::hooks::{self, JitHooks};
use crate::payload::PAYLOADS;
use crate::state::SHARED;
use crate::target::create_target;
use crate::{allocator, gc, method_names, overrides, self_hosted};
use anyhow::{Context as _, Result, anyhow, ensure};
use std::ffi::CStr;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_runtime::{Jit, Options};
use target_lexicon::{Architecture, HOST};

const CRASH_REPORT_NOTE: &CStr = {
    let text = concat!(
        "Tancho ",
        env!("CARGO_PKG_VERSION"),
        " was on. Run with TANCHO=0 to see whether it is the cause.\n\n\0"
    );
    let Ok(note) = CStr::from_bytes_with_nul(text.as_bytes()) else { panic!("the text ends with its only NUL") };
    note
};

/// Fails with the reason why this Ruby is unsupported, if it is. Changes nothing.
pub fn check_support(probes: &ProbeObjects) -> Result<Symbols> {
    let is_tested = matches!(HOST.architecture, Architecture::X86_64 | Architecture::Aarch64(_));
    ensure!(is_tested, "it has only been tested on x86-64 and aarch64; use one of those, or YJIT");
    let symbols = resolve_symbols()?;
    ensure!(
        !is_yjit_enabled(),
        "YJIT is already on; leave out --yjit and RUBY_YJIT_ENABLE, and enable Tancho before any call of RubyVM::YJIT.enable"
    );
    ensure!(!has_entry_hook(), "ZJIT is already on; leave out --zjit and RUBY_ZJIT_ENABLE");
    ensure!(!rb_jit_multi_ractor_p(), "a second Ractor has been started, and Tancho only compiles programs with one");
    check_layouts(probes).map_err(|structure| {
        anyhow!("this Ruby lays out its {structure} differently; use a newer Tancho or another release of Ruby")
    })?;
    Ok(symbols)
}

/// Starts the JIT. `self_hosted_source` is the `RubyVM::InstructionSequence` of `self_hosted.rb`.
pub fn attach(options: Options, probes: &ProbeObjects, self_hosted_source: Object) -> Result<()> {
    let symbols = check_support(probes)?;
    let prepare = |replacement| Detour::prepare(&symbols, replacement, tancho_runtime::write_code);
    let mut detours = list_hooks::<JitHooks>().map(prepare).collect::<Result<Vec<_>>>()?;
    detours.extend(overrides::list_replacements(&options).filter_map(|replacement| prepare(replacement).ok()));
    if options.is_override_enabled("regexps") {
        let all_or_none: Result<Vec<_>> = overrides::onigmo::list_replacements().into_iter().map(prepare).collect();
        detours.extend(all_or_none.unwrap_or_default());
    }
    self_hosted::install(rb_iseqw_to_iseq(self_hosted_source))
        .context("its self-hosted builtins did not compile as expected; reinstall it")?;
    let target = create_target(options.stats);
    let jit = Jit::new(options, Box::new(Embedding), target, call::interpret)?;
    allocator::renew_reserve().context("there is too little free memory to compile; raise `ulimit -v`")?;

    silence_compiler_panics();
    method_names::initialize();
    templates::initialize();
    gc::initialize();
    add_to_crash_report(CRASH_REPORT_NOTE);
    let options = &SHARED.jit.get_or_init(|| jit).options;
    Detour::apply_all(&detours).inspect_err(|_| hooks::stop())?;
    overrides::replace_methods(options);
    self_hosted::counting::list_iseqs().for_each(osr::install_counters);

    set_call_threshold(options.profile_threshold());
    watch_marking::<JitHooks>();
    // With an entry hook, CRuby 4.1 marks VM stacks differently, which must not change in the middle of a GC cycle.
    run_without_gc(true, || PAYLOADS.set_entry_hook(Some(call::enter)));
    let frames_with_pc = Context::current().frames().filter(|frame| frame.pc() != 0);
    frames_with_pc.filter_map(|frame| Iseq::of(frame.iseq().object())).for_each(osr::install_counters);
    Ok(())
}

/// Panics in the compiler are counted instead. Any other ends the process, and should say why.
fn silence_compiler_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !tancho_runtime::is_catching_panics() {
            report(panic);
        }
    }));
}
