//! Tests that start from HIR text: the parser, the verifier, and properties of the passes on random functions.
//!
//! `PROPTEST_CASES` sets the number of random functions, and `PROPTEST_RNG_SEED` replaces the fixed seed.

mod evaluator;
mod generator;
mod heap;
mod program;
mod syntax;
mod verifier;

use evaluator::evaluate;
use generator::generate_hir;
use program::{fixnum, program};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tancho_hir::ir::{Function, parse};
use tancho_hir::passes::{PIPELINE, optimize};

/// The function in `text` as it is parsed and after each pass, with the name of that pass.
fn run_pipeline(text: &str, disabled: &[&str]) -> Vec<(&'static str, Function)> {
    let mut stages = Vec::new();
    let mut function = parse(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    optimize(&mut function, disabled, |pass, function| stages.push((pass, function.clone())));
    stages
}

fn configure(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(configure(300))]

    #[test]
    fn passes_preserve_frames_heap_and_result(
        program in program(),
        inputs in prop::collection::vec([fixnum(), fixnum()], 3),
        disabled in prop::option::weighted(0.3, 0..PIPELINE.len()),
    ) {
        let stages = run_pipeline(&generate_hir(&program), disabled.map(|index| PIPELINE[index].name).as_slice());
        for arguments in inputs {
            let expected = evaluate(&stages[0].1, arguments);
            for [(_, before), (pass, after)] in stages.array_windows() {
                prop_assert_eq!(&evaluate(after, arguments), &expected, "{} turned\n{}into\n{}", pass, before, after);
            }
        }
    }
}

proptest! {
    #![proptest_config(configure(50))]

    #[test]
    fn printed_text_parses_to_an_equivalent_function(
        program in program(),
        stage: Index,
        arguments in [fixnum(), fixnum()],
    ) {
        let stages = run_pipeline(&generate_hir(&program), &[]);
        let (_, function) = stage.get(&stages);
        let parsed = parse(&function.to_string()).unwrap();
        prop_assert_eq!(parsed.to_string(), function.to_string());
        prop_assert_eq!(evaluate(&parsed, arguments), evaluate(function, arguments));
    }

    #[test]
    fn damaged_text_parses_or_gives_a_line_number(program in program(), cut: Index, length in 1..9_usize) {
        let text = generate_hir(&program);
        let start = cut.index(text.len());
        let damaged = [&text[..start], text.get(start + length..).unwrap_or_default()].concat();
        prop_assert!(parse(&damaged).err().is_none_or(|error| error.starts_with("line ")));
    }
}
