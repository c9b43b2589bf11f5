//! Counts the calls that compiled code leaves to the VM, for `TANCHO_STATS`.

use super::{block, send, table};
use crate::state::{SHARED, jit};
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::helper::Helper;
use tancho_runtime::stats::{Event, MAX_EVENT_KEYS};

const SUPER_REASON: &str = "`super` has keywords or a splat that the fast paths do not cover";

macro_rules! counted {
    ($function:path, $context:ident, $call:ident $(, $block:ident)? => $reason:expr) => {{
        extern "C" fn run($context: Context, $call: CallData $(, $block: Iseq)?) -> Object {
            count_fallback($context.frame(), || $reason);
            $function($context, $call $(, $block)?)
        }
        run as *const () as u64
    }};
}

/// The address of a helper that also counts itself, if it is a fallback for calls.
pub fn get_address(helper: Helper) -> u64 {
    match helper {
        Helper::Send => counted!(send::send, context, call, block => get_send_reason(context.frame(), call.info())),
        Helper::SendOperator => {
            counted!(send::send_operator, context, call => get_send_reason(context.frame(), call.info()))
        }
        Helper::Super => {
            counted!(send::call_super, context, call, block => SUPER_REASON.into())
        }
        Helper::Yield => {
            counted!(block::call_block, context, call => "a `yield` has a splat or keywords, or its block is not written in Ruby".into())
        }
        _ => table::get_address(helper),
    }
}

fn count_fallback(frame: ControlFrame, reason: impl FnOnce() -> String) {
    let Some(caller) =
        [frame, frame.caller(), frame.caller().caller()].into_iter().find(|frame| frame.iseq() != Iseq::NONE)
    else {
        return;
    };
    let cached = SHARED.fallback_sites.borrow().get(&caller.pc()).cloned();
    let (location, reason) = cached.unwrap_or_else(|| {
        let site = (jit().location(caller.iseq().object(), caller.pc_in(caller.iseq()) - 1), reason());
        let mut sites = SHARED.fallback_sites.borrow_mut();
        if sites.len() >= MAX_EVENT_KEYS {
            sites.clear();
        }
        sites.insert(caller.pc(), site.clone());
        site
    });
    let mut stats = jit().stats.borrow_mut();
    stats.fallback_count += 1;
    stats.record_event(Event::Fallback, location, reason);
}

fn get_send_reason(frame: ControlFrame, call: CallInfo) -> String {
    let method = rb_callable_method_entry_or_negative(frame.peek(call.operand_count()).class(), call.name());
    let cause = match method.method_type() {
        _ if call.has(call_flag::KEYWORD_SPLAT) => "is given a `**hash`",
        _ if call.has(call_flag::SPLAT) => "is given an `*array`",
        _ if call.has(call_flag::KEYWORDS) => "is given keywords",
        method_type::UNDEFINED => "goes to `method_missing`",
        method_type::RUBY | method_type::C => "has arguments or a receiver that the fast paths do not cover",
        _ => "is a Proc call, an alias, a refinement or another special method",
    };
    format!("`{}` {cause}", rb_id2str(call.name()).text())
}
