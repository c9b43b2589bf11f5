//! Has the interpreter run a long count as a self-hosted builtin, whose loop can be entered as one written in C cannot.

use super::frames::find_named;
use crate::method_names::HasMethodName;
use crate::state::jit;
use crate::{builtin, method_cache};
use tancho_cruby::*;
use tancho_hir::intrinsics::Intrinsic;
use tancho_hir::{MAX_COUNTER, Object};

/// The methods that count through fixnums, each with its number of arguments.
const COUNTS: [(Intrinsic, usize); 4] = [
    (Intrinsic::RangeEach, 0),
    (Intrinsic::IntegerUpto, 1),
    (Intrinsic::IntegerDownto, 1),
    (Intrinsic::NumericStep, 2),
];

/// The self-hosted builtins that count through fixnums.
pub fn list_iseqs() -> impl Iterator<Item = Iseq> {
    let builtins =
        COUNTS.into_iter().filter_map(|(intrinsic, argument_count)| intrinsic.find_self_hosted(argument_count));
    builtins.filter_map(|builtin| find_named(builtin.name))
}

/// The callinfo and literal block of `instruction`, if it might be a count.
pub fn find_call(instruction: Instruction) -> Option<(CallInfo, Iseq)> {
    let block = instruction.literal_block().filter(|_| instruction.opcode.name == "send")?;
    let call = instruction.operands().call_data(0).info();
    let is_positional = !call.has(call_flag::SPLAT | call_flag::KEYWORDS | call_flag::KEYWORD_SPLAT);
    (is_positional && COUNTS.iter().any(|(intrinsic, _)| intrinsic.id() == call.name())).then_some((call, block))
}

/// Pushes the frame of a self-hosted builtin for the call that `instruction` is about to make, if that is a long count.
pub fn push_if_long(context: Context, instruction: Instruction) -> Option<()> {
    let (frame, (call, block)) = (context.frame(), find_call(instruction)?);
    let (receiver, arguments) = frame.operands(call.argc() + 1).split_first()?;
    if estimate_iterations(call, receiver, arguments)? <= 2 * i64::from(jit().loop_threshold()) || is_tracing() {
        return None;
    }
    let method = method_cache::find(receiver, call.name());
    if method.c_function().is_none()
        || !method.is_basic()
        || !method.is_public()
        || method.original_name() != call.name()
    {
        return None;
    }
    let builtin = builtin::identify(method)?.enabled_intrinsic()?.find_self_hosted(call.argc())?;
    let new_frame = NewFrame::for_self_hosted(method, find_named(builtin.name)?, receiver, frame.capture_block(block));
    new_frame.push(context, call.argc() + 1, arguments)?;
    context.frame().set_iseq(Iseq::NONE);
    frame.move_pc(instruction.opcode.length.into());
    Some(())
}

/// About how many iterations `call` takes, if it counts through fixnums that a self-hosted builtin supports.
fn estimate_iterations(call: CallInfo, receiver: Object, arguments: Values) -> Option<i64> {
    let number = |value: Object| value.as_fixnum().filter(|number| number.abs() <= MAX_COUNTER);
    Some(match (arguments.len(), arguments.get(0), arguments.get(1)) {
        (0, ..) if receiver.class() == rb_cRange => {
            number(RRange::cast(receiver).end())? - number(RRange::cast(receiver).begin())?
        }
        (1, Some(last), _) if call.name() == Intrinsic::IntegerDownto.id() => number(receiver)? - number(last)?,
        (1, Some(last), _) => number(last)? - number(receiver)?,
        (2, Some(last), Some(stride)) if is_compared_natively(stride) => {
            (number(last)? - number(receiver)?) / number(stride).filter(|stride| *stride > 0)?
        }
        _ => return None,
    })
}

/// `step` asks its stride whether it is zero or negative, which a program that redefines these can see.
fn is_compared_natively(stride: Object) -> bool {
    [Intrinsic::IntegerEqual, Intrinsic::IntegerLess]
        .into_iter()
        .all(|it| method_cache::has_own_builtin(stride.class(), it))
}
