//! The tests of CRuby's that are not run, and why.

/// Code with one of these in it, in any case, may open a socket or resolve a name.
const NETWORK_WORDS: &[&str] = &["socket", "tcpserver", "unixserver", "addrinfo", "resolv.", "net::", "open-uri"];
const USES_SOCKETS: &str = "uses sockets";
/// These assert on the other JITs' own counters.
const OTHER_JITS: &[&str] = &["test/ruby/test_yjit", "test/ruby/test_zjit", "test/ruby/test_jit_debug"];
const STARTS_JIT: &str = "starts another JIT, beside which Tancho prints a line and declines";
const STARTS_BOX: &str = "starts Ruby::Box, beside which Tancho prints a line and declines";
const NEEDS_ALLOCATION: &str = "relies on the allocation of an object that is never used";
const TESTS: &[(&str, &str)] = &[
    ("test_enable", STARTS_JIT),
    ("test_move_nested_hash_during_gc_with_yjit", STARTS_JIT),
    ("test_yjit_tracepoint_after_failed_binary_load", STARTS_JIT),
    ("test_zjit_tracepoint_after_failed_binary_load", STARTS_JIT),
    ("test_tolerant_to_redefinition", STARTS_JIT),
    ("test_copy_genivar_snapshot_survives_compact", STARTS_JIT),
    ("test_prelude_gems_and_loaded_features", STARTS_BOX),
    ("test_prelude_gems_and_loaded_features_with_disable_gems", STARTS_BOX),
    ("test_keyword_parameter_to_keyword_splat_parameter", NEEDS_ALLOCATION),
    ("test_frees_during_lazy_sweep_do_not_cancel_later_allocations", NEEDS_ALLOCATION),
    ("test_gc_stress_on_obj_allocation", NEEDS_ALLOCATION),
    ("test_main_thread_status_at_exit", "is affected by the probe, which writes a file at exit"),
    ("test_kwarg_eval_memory_leak", "allows so little growth that it fails now and then in the interpreter"),
];

fn uses_network(code: &str) -> bool {
    let code = code.to_lowercase();
    NETWORK_WORDS.iter().any(|word| code.contains(word))
}

/// The tests to exclude from the file `name`, each with its reason, or else the reason for excluding all of it.
pub fn find_exclusions<'a>(
    name: &str,
    source: &'a str,
    has_named_tests: bool,
) -> Result<Vec<(&'a str, &'static str)>, &'static str> {
    if OTHER_JITS.iter().any(|prefix| name.starts_with(prefix)) {
        return Err("tests another JIT");
    }
    if !has_named_tests {
        return if uses_network(source) { Err(USES_SOCKETS) } else { Ok(Vec::new()) };
    }
    let mut tests: Vec<_> =
        TESTS.iter().copied().filter(|(test, _)| source.contains(&format!("def {test}\n"))).collect();
    for method in source.split("\n  def ").skip(1) {
        let name = method.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        match (name.starts_with("test_"), uses_network(method)) {
            (true, true) => tests.push((name, USES_SOCKETS)),
            // The tests that call such a helper cannot be identified by their text.
            (false, true) if !uses_network(name) => return Err(USES_SOCKETS),
            _ => {}
        }
    }
    Ok(tests)
}
