//! The methods that take a Regexp, as compiled code calls them.
//!
//! Each runs the code of a hot pattern with none of the VM's preparation, and allocates its results inline. It calls
//! the method's own function for anything else, before it has had any effect.

pub mod construction;
mod iteration;
pub mod match_data;
pub mod matching;
pub mod scanner;
mod search;
mod substitution;

use tancho_hir::intrinsics::Intrinsic;

/// The address and arity of the function that compiled code calls in place of the cfunc `intrinsic`.
pub fn find_replacement(intrinsic: Intrinsic) -> Option<(u64, i32)> {
    let (function, arity): (*const (), _) = match intrinsic {
        Intrinsic::RegexpInitialize => (construction::initialize as _, -1),
        Intrinsic::RegexpUnion => (construction::union as _, -1),
        Intrinsic::RegexpCaseEqual => (matching::case_equal as _, 1),
        Intrinsic::RegexpMatchOperator => (matching::find_in_string as _, 1),
        Intrinsic::RegexpMatch => (matching::match_string as _, -1),
        Intrinsic::RegexpLastMatch => (match_data::get_last_match as _, -1),
        Intrinsic::StringMatchOperator => (matching::find_regexp as _, 1),
        Intrinsic::StringMatch => (matching::match_regexp as _, -1),
        Intrinsic::StringGet => (matching::slice as _, -1),
        Intrinsic::StringScan => (iteration::scan as _, 1),
        Intrinsic::StringSplit => (iteration::split as _, -1),
        Intrinsic::StringSub => (substitution::substitute::<false, false> as _, -1),
        Intrinsic::StringSubInPlace => (substitution::substitute::<false, true> as _, -1),
        Intrinsic::StringGsub => (substitution::substitute::<true, false> as _, -1),
        Intrinsic::StringGsubInPlace => (substitution::substitute::<true, true> as _, -1),
        _ => return None,
    };
    Some((function as u64, arity))
}
