//! Specializes a shared method for one caller.
//!
//! The profile of a method mixes the classes that all its callers pass. Where the caller's own site has seen one class
//! for an argument, a guard there makes that class known throughout the inlined copy.

use crate::bytecode::{Code, Insn};
use crate::frontend::call::Call;
use crate::frontend::graph::{ClassCandidate, Work};
use crate::frontend::translate::Translator;
use crate::host::Stability;
use crate::ir::{ExitReason, Value};
use crate::object::Object;

/// The classes that share an operand of one of the calls in an iseq with another class.
#[derive(Default)]
pub struct MixedClasses {
    classes: Vec<Object>,
    /// Whether there were more than the profile holds.
    is_incomplete: bool,
}

impl Translator<'_> {
    /// The arguments of `call` that are worth a guard if `callee` is inlined, each with its class.
    pub(super) fn list_argument_classes(&mut self, call: &Call, callee: &Code) -> Vec<(Value, ClassCandidate)> {
        let is_as_written = call.first_operand == 1 && call.arguments.callinfo.is_some();
        if !is_as_written || self.graph.state.has_side_effect || self.graph.has_failed(ExitReason::Type) {
            return Vec::new();
        }
        let find_class = |operand| {
            let value = self.graph.peek(call.site.operands() - operand);
            let class = self.graph.site.profile.find_only_class(operand).map(ClassCandidate::from)?;
            let is_of_use = call.arguments.positional.contains(&value)
                && self.graph.type_of(value).may_be(class.kinds)
                && self.host.class_stability(class.class) != Stability::Volatile
                && self.is_mixed_in(callee, class.class);
            is_of_use.then_some((value, class))
        };
        (1..=call.site.argc).filter_map(find_class).collect()
    }

    fn is_mixed_in(&mut self, code: &Code, class: Object) -> bool {
        let mixed = self.mixed_classes.entry(code.iseq).or_insert_with(|| {
            self.graph.fuel.spend(Work::Scan, 4 * code.insns.len());
            let calls = code.insns.iter().filter(|(_, insn)| matches!(insn, Insn::Send(_) | Insn::Super(_)));
            let mut mixed = MixedClasses::default();
            for profile in calls.map(|(pc, _)| self.host.profile(code.iseq, *pc)) {
                let samples = profile.samples.iter().filter(|it| profile.find_only_class(it.operand.into()).is_none());
                mixed.classes.extend(samples.map(|sample| sample.observed.class));
                mixed.is_incomplete |= profile.megamorphic;
            }
            mixed
        });
        mixed.is_incomplete || mixed.classes.contains(&class)
    }
}
