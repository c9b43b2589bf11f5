//! The optimization pipeline. Each pass is a file, and the table below is their order.

mod clean_cfg;
mod dead_code;
mod escape;
mod fold;
mod frameless;
mod frames;
mod infer;
mod number_values;
mod sink;
mod unbox;

pub(crate) use escape::initial_content;

use crate::ir::Function;

/// A step of the pipeline.
pub struct Pass {
    /// Its name in dumps and options.
    pub name: &'static str,
    /// Whether the code is still correct without it.
    pub optional: bool,
    /// What it does.
    pub run: fn(&mut Function),
}

const fn optional(name: &'static str, run: fn(&mut Function)) -> Pass {
    Pass { name, optional: true, run }
}

const CLEAN_CFG: Pass = optional("clean_cfg", clean_cfg::run);
const NUMBER_VALUES: Pass = optional("number_values", number_values::run);
const INFER: Pass = optional("infer", infer::run);
const FOLD: Pass = optional("fold", fold::run);
const DEAD_CODE: Pass = optional("dead_code", dead_code::run);

/// The passes, in order.
pub const PIPELINE: &[Pass] = &[
    CLEAN_CFG,
    NUMBER_VALUES,
    INFER,
    FOLD,
    CLEAN_CFG,
    DEAD_CODE,
    optional("frameless", frameless::run),
    optional("escape", escape::run),
    optional("unbox", unbox::run),
    NUMBER_VALUES,
    INFER,
    FOLD,
    CLEAN_CFG,
    NUMBER_VALUES,
    DEAD_CODE,
    optional("sink", sink::run),
    Pass { name: "frames", optional: false, run: frames::run },
    DEAD_CODE,
];

/// Runs the pipeline, without the optional passes named in `disabled`, and calls `after_pass` with each result.
///
/// # Panics
/// In debug builds, if a pass leaves the function ill-formed.
pub fn optimize(function: &mut Function, disabled: &[&str], mut after_pass: impl FnMut(&'static str, &Function)) {
    let mut finish_pass = |name: &'static str, function: &Function| {
        if cfg!(debug_assertions)
            && let Err(error) = crate::verify(function)
        {
            panic!("after {name}: {error}\n{function}");
        }
        after_pass(name, function);
    };
    finish_pass("specialize", function);
    for pass in PIPELINE.iter().filter(|pass| !pass.optional || !disabled.contains(&pass.name)) {
        (pass.run)(function);
        finish_pass(pass.name, function);
    }
}
