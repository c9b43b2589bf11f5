//! Regexp, MatchData and StringScanner. Their helpers only handle compiled patterns, so the usual call stays behind each.

use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::ir::Value;
use crate::types::Kinds;

/// What a method of StringScanner does with its pattern.
pub mod scan_mode {
    /// It moves the scan pointer to the end of the match.
    pub const ADVANCES: u64 = 1;
    /// It returns the text up to there, and not the length of that.
    pub const RETURNS_TEXT: u64 = 1 << 1;
    /// The match need not start at the scan pointer.
    pub const SEARCHES: u64 = 1 << 2;
}

/// Finishes `call` with the result of `helper`. Where that is undef, the method is called as usual.
fn return_if_handled(graph: &mut Graph, call: &Call, helper: Helper, args: &[Value]) -> Option<Value> {
    let result = graph.emit_helper(helper, args);
    let has_result = graph.emit_has_kind(result, Kinds::ANY);
    graph.return_if(has_result, call.operand_count(), result);
    None
}

pub fn emit_regexp_test(graph: &mut Graph, call: &Call) -> Option<Value> {
    return_if_handled(graph, call, Helper::RegexpTryTest, &[call.receiver, call.argument(0)])
}

pub fn emit_string_test(graph: &mut Graph, call: &Call) -> Option<Value> {
    return_if_handled(graph, call, Helper::RegexpTryTest, &[call.argument(0), call.receiver])
}

pub fn emit_regexp_find(graph: &mut Graph, call: &Call) -> Option<Value> {
    return_if_handled(graph, call, Helper::RegexpTryFind, &[call.receiver, call.argument(0)])
}

pub fn emit_string_find(graph: &mut Graph, call: &Call) -> Option<Value> {
    return_if_handled(graph, call, Helper::RegexpTryFind, &[call.argument(0), call.receiver])
}

pub fn emit_get_group(graph: &mut Graph, call: &Call) -> Option<Value> {
    let key = graph.get_read_only_operand(call.argument(0));
    return_if_handled(graph, call, Helper::MatchTryGetGroup, &[call.receiver, key])
}

/// `MODE` has flags of [`scan_mode`].
pub fn emit_scan<const MODE: u64>(graph: &mut Graph, call: &Call) -> Option<Value> {
    let args = [call.receiver, graph.get_read_only_operand(call.argument(0)), graph.const_int(MODE as i64)];
    return_if_handled(graph, call, Helper::ScannerTryScan, &args)
}
