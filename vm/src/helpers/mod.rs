//! The functions behind [`tancho_hir::helper::Helper`], which documents what each must do.

mod array;
mod block;
pub mod comparison;
mod exception;
pub mod fallbacks;
mod hash;
mod iteration;
pub mod matching;
mod numeric;
mod object;
pub mod regexp;
pub mod send;
mod set;
mod split_join;
mod string;
mod table;
mod variables;

pub use table::get_address;
