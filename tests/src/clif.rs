//! Checks the Cranelift IR that Tancho dumps.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::{Context, isa, settings};
use target_lexicon::{Aarch64Architecture, Architecture, HOST, Triple};
use xtask::Dump;

const ARCHITECTURES: [Architecture; 2] = [Architecture::X86_64, Architecture::Aarch64(Aarch64Architecture::Aarch64)];

/// Asserts that a dump parses, and that it passes the verifier and compiles for x86-64 and aarch64.
pub fn compile_for_every_target(Dump { title, text, .. }: &Dump) {
    let functions = cranelift_reader::parse_functions(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let [function] = functions.as_slice() else { panic!("not one function:\n{text}") };
    for architecture in ARCHITECTURES {
        let mut builder = isa::lookup(Triple { architecture, ..HOST }).expect("the back end is built in");
        if architecture == Architecture::X86_64 {
            settings::Configurable::enable(&mut builder, "nehalem").expect("there is such a preset");
        }
        let isa = builder.finish(settings::Flags::new(settings::builder())).expect("the default flags suit");
        if let Err(error) = Context::for_function(function.clone()).compile(&*isa, &mut ControlPlane::default()) {
            panic!("{title} does not compile for {architecture}: {:?}", error.inner);
        }
    }
}
