//! Finds self-hosted builtins by name, and from their frames.

use crate::state::SHARED;
use tancho_cruby::{ControlFrame, Iseq};
use tancho_hir::Object;

fn list_all() -> &'static [(String, Iseq)] {
    SHARED.self_hosted.get().map_or(&[], Vec::as_slice)
}

pub fn get_cref() -> Object {
    *SHARED.self_hosted_cref.get().expect("the self-hosted builtins are installed")
}

pub fn find_named(name: &str) -> Option<Iseq> {
    list_all().iter().find(|(candidate, _)| candidate == name).map(|(_, iseq)| *iseq)
}

pub fn is_self_hosted(iseq: Iseq) -> bool {
    SHARED.self_hosted_iseqs.get().is_some_and(|iseqs| iseqs.contains(&iseq.object()))
}

/// Whether `frame` is a cfunc frame with a pc in a self-hosted builtin.
pub fn runs_self_hosted(frame: ControlFrame) -> bool {
    frame.iseq() == Iseq::NONE && frame.pc() != 0
}

/// Whether `frame` stands for a method that delegates to the one that it has called.
pub fn is_stub_frame(frame: ControlFrame) -> bool {
    runs_self_hosted(frame) && find_named("stub_frame") == Some(get_running_iseq(frame))
}

/// The iseq that `frame` is running, which that of a self-hosted builtin does not name.
pub fn get_running_iseq(frame: ControlFrame) -> Iseq {
    frame.iseq().present().unwrap_or_else(|| find_iseq_at(frame.pc()))
}

/// The self-hosted builtin whose bytecode contains `address`.
pub fn find_iseq_at(address: u64) -> Iseq {
    let contains = |iseq: &Iseq| address.wrapping_sub(iseq.body().code()) < 8 * u64::from(iseq.body().size());
    let mut iseqs = list_all().iter().map(|(_, iseq)| *iseq);
    iseqs.find(contains).expect("a frame with a pc but no iseq is that of a self-hosted builtin")
}
