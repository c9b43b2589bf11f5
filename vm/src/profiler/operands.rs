//! What is recorded for each instruction.

use super::observe::observe;
use super::switching::start_sampling;
use crate::method_cache;
use crate::state::jit;
use smallvec::SmallVec;
use std::sync::LazyLock;
use tancho_cruby::*;
use tancho_hir::host::{ProfiledType, SplatProfile};
use tancho_hir::intrinsics::{Intrinsic, ValueProfile};
use tancho_hir::ir::FrameKind;
use tancho_hir::{Id, LAMBDA_TRAIT, MAX_INLINED_SIZE, Object};
use tancho_runtime::IseqPayload;

/// The receiver and this many arguments are observed.
const MAX_ARGUMENTS: usize = 3;

/// Records the operands of `instruction`, which `frame` is about to run.
pub fn sample(payload: &IseqPayload, frame: ControlFrame, instruction: Instruction) {
    let operands = match instruction.opcode.name {
        "getinstancevariable" | "setinstancevariable" | "definedivar" => {
            [observe(frame.receiver())].into_iter().collect()
        }
        "invokeblock" => observe_yield_operands(frame, instruction.operands().call_data(0).info()),
        "expandarray" | "opt_case_dispatch" => [observe(frame.peek(0))].into_iter().collect(),
        "newrange" => frame.operands(2).iter().map(observe).collect(),
        name => observe_call_operands(frame, instruction.operands().call_data(usize::from(name == "opt_neq")).info()),
    };
    jit().record(payload, instruction.pc, &operands);
}

/// The value profile of a Proc or of a block `handler`.
fn describe_block(handler: BlockHandler) -> Object {
    NewFrame::for_handler(handler).map_or(Object::FALSE, |frame| {
        Object(frame.iseq.address() | if frame.kind == FrameKind::Lambda { LAMBDA_TRAIT as u64 } else { 0 })
    })
}

/// The block, whose kind is nil unless it is a Proc, and then the arguments if they have a splat.
fn observe_yield_operands(frame: ControlFrame, call: CallInfo) -> SmallVec<ProfiledType, 4> {
    let handler = frame.env().block_handler();
    let block = if handler.object().is_heap() { handler.object() } else { Object::NIL };
    let mut observed: SmallVec<_, 4> =
        [ProfiledType { value_profile: describe_block(handler), ..observe(block) }].into_iter().collect();
    if call.has(call_flag::SPLAT)
        && !call.has(call_flag::KEYWORDS | call_flag::KEYWORD_SPLAT)
        && call.argc() <= MAX_ARGUMENTS
    {
        observed.extend(frame.operands(call.argc()).iter().map(observe_argument));
        observed[call.argc()].value_profile = describe_splat(frame.peek(0));
    }
    observed
}

fn observe_argument(argument: Object) -> ProfiledType {
    ProfiledType { shape: None, ..observe(argument) }
}

fn describe_splat(splat: Object) -> Object {
    let describe = |array: RArray| SplatProfile { length: array.len(), ends_in_keywords: array.ends_in_keywords() };
    RArray::of(splat).map_or(Object::FALSE, |array| describe(array).encode())
}

/// What the registry asks to record at a call of `name`.
fn list_value_profiles(name: Id) -> impl Iterator<Item = ValueProfile> {
    static BY_NAME: LazyLock<Vec<(Id, ValueProfile)>> = LazyLock::new(|| {
        let rows =
            Intrinsic::ALL.iter().filter_map(|intrinsic| Some((intrinsic.row().names, intrinsic.row().profile?)));
        rows.flat_map(|(names, kind)| names.iter().map(move |name| (intern(name), kind))).collect()
    });
    BY_NAME.iter().filter(move |(known, _)| *known == name).map(|(_, kind)| *kind)
}

fn observe_call_operands(frame: ControlFrame, call: CallInfo) -> SmallVec<ProfiledType, 4> {
    let values: SmallVec<_, 4> = frame.operands(call.operand_count() + 1).iter().take(MAX_ARGUMENTS + 1).collect();
    let mut observed: SmallVec<_, 4> =
        [observe(values[0])].into_iter().chain(values[1..].iter().copied().map(observe_argument)).collect();
    let (receiver, name) = (values[0], call.name());

    // The callee may be inlined here however seldom it is called, and will need a profile then.
    let callee = match call.has(call_flag::SUPER) {
        true => method_cache::find_super(frame),
        false => observed[0].class.is_heap().then(|| method_cache::find(receiver, name)),
    };
    if let Some(callee) = callee.and_then(MethodEntry::iseq).filter(|callee| callee.body().size() <= MAX_INLINED_SIZE) {
        start_sampling(callee);
    }

    for kind in list_value_profiles(name) {
        match kind {
            ValueProfile::ProcIseq if receiver != Object::NIL => {
                let handler = BlockHandler::for_block_argument(receiver, frame.env().block_handler());
                observed[0].value_profile = handler.map_or(Object::FALSE, describe_block);
            }
            ValueProfile::MethodName if values.get(1).is_some_and(|it| it.is_static_symbol()) => {
                observed[1].value_profile = values[1];
            }
            ValueProfile::Encoding if receiver.heap_type() == T_STRING => {
                observed[0].value_profile = Object::fixnum(rb_enc_get_index(receiver).into());
            }
            _ => {}
        }
    }
    if let Some(hash) = values.get(call.argc()).filter(|_| call.has(call_flag::KEYWORD_SPLAT)) {
        observed[call.argc()].value_profile = Object::boolean(has_no_keywords(*hash));
    }
    if call.has(call_flag::SPLAT) {
        let operand = call.argc() - call.list_keywords().len() - usize::from(call.has(call_flag::KEYWORD_SPLAT));
        values.get(operand).inspect(|splat| observed[operand].value_profile = describe_splat(**splat));
    }
    // For `map(&:name)` the block's operand says what the elements or values are.
    if call.has(call_flag::BLOCK_ARGUMENT) && call.operand_count() <= MAX_ARGUMENTS && frame.peek(0).is_static_symbol()
    {
        let first = match receiver.heap_type() {
            T_ARRAY => RArray::cast(receiver).get(0),
            T_HASH => RHash::cast(receiver).seek(0).map(|index| RHash::cast(receiver).pair_at(index)[1]),
            _ => None,
        };
        match first {
            Some(element) => observed[call.operand_count()] = observe(element),
            None => observed.truncate(call.operand_count()),
        }
    }
    observed
}
