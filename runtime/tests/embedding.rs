//! The compiler and the runtime work with no CRuby behind them.

#[path = "../examples/toy/main.rs"]
mod toy;

#[test]
fn a_host_of_its_own_compiles_runs_exits_and_invalidates() -> anyhow::Result<()> {
    toy::main()
}
