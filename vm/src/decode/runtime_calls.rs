//! The instructions that compiled code executes by calling the VM's own functions.

use crate::dispatch::send_without_site;
use crate::helpers::regexp::construction::{self, Constructor};
use crate::helpers::regexp::match_data;
use crate::helpers::{matching, send};
use crate::return_targets::{is_call_return_target, is_super_return_target, rewind_call};
use tancho_cruby::*;
use tancho_hir::bytecode::RuntimeCall;
use tancho_hir::types::Kinds;
use tancho_hir::{Id, Object};

/// An instruction being executed.
#[derive(Clone, Copy)]
struct Step {
    context: Context,
    frame: ControlFrame,
    operands: Operands,
}

impl Step {
    fn operand(self, index: usize) -> u64 {
        self.operands.word(index)
    }

    fn name(self) -> Id {
        self.operands.id(0)
    }

    fn peek(self, depth: usize) -> Object {
        self.frame.peek(depth)
    }

    /// As many inputs as the operand at `index` says.
    fn inputs<'a>(self, index: usize) -> Values<'a> {
        self.frame.operands(self.operand(index) as usize)
    }
}

/// Each row has an instruction, the number of its inputs, the kinds of its result, and what it does.
macro_rules! runtime_calls {
    (
        $operands:ident, $step:ident;
        $($instruction:literal $(if $condition:expr)?, $pops:expr => $result:expr, $action:expr;)*
    ) => {
        pub const NAMES: &[&str] = &[$($instruction),*];

        pub fn find(instruction: &str, $operands: Operands) -> Option<RuntimeCall> {
            let (name, address, pops, result) = match instruction {
                $($instruction $(if $condition)? => {
                    extern "C" fn run(context: Context, operands: Operands) -> Object {
                        let $step = Step { context, frame: context.frame(), operands };
                        $action
                    }
                    ($instruction, run as *const () as u64, $pops, Option::from($result))
                })*
                _ => return None,
            };
            Some(RuntimeCall { name, address, pops, result, sends: name.ends_with("forward"), block: None })
        }
    };
}

const ANY: Kinds = Kinds::ANY;

runtime_calls! { operands, it;
    "getglobal", 0 => ANY, rb_gvar_get(it.name());
    "setglobal", 1 => None, rb_gvar_set(it.name(), it.peek(0));
    "getclassvariable", 0 => ANY,
        rb_vm_getclassvariable(it.frame.iseq(), it.frame, it.name(), it.operands.class_variable_cache(1));
    "setclassvariable", 1 => None, set_class_variable(it);
    "getconstant", 2 => ANY, rb_vm_get_ev_const(it.context, it.peek(1), it.name(), it.peek(0));
    "setblockparam", 1 => None, set_block_param(it);
    // The other keys hold the states of flip-flops.
    "getspecial" if operands.word(1) != 0 || operands.word(0) <= 1, 0 => ANY, get_special_variable(it);
    "putspecialobject", 0 => ANY, rb_vm_get_special_object(it.frame.env(), it.operand(0));
    "defined", 1 => ANY, check_defined(it);
    "checkmatch", 2 => ANY, matching::check_match(it.context, it.peek(1), it.peek(0), it.operand(0));
    "concatstrings", operands.word(0) as usize => Kinds::STRING, rb_str_concat_literals(it.operand(0) as usize, it.inputs(0).argv());
    "toregexp", operands.word(1) as usize => ANY, new_regexp(it);
    "intern", 1 => Kinds::SYMBOL, rb_str_intern(it.peek(0));
    "newhash", operands.word(0) as usize => Kinds::HASH, new_hash(it);
    "duphash", 0 => Kinds::HASH, rb_hash_resurrect(it.operands.object(0));
    "newrange", 2 => Kinds::STRUCT, rb_range_new(it.peek(1), it.peek(0), it.operand(0) as i32);
    "splatarray", 1 => Kinds::ARRAY, rb_vm_splat_array(it.operands.object(0), it.peek(0));
    "concatarray", 2 => Kinds::ARRAY, rb_vm_concat_array(it.peek(1), it.peek(0));
    "concattoarray", 2 => Kinds::ARRAY, rb_vm_concat_to_array(it.peek(1), it.peek(0));
    "pushtoarray", operands.word(0) as usize + 1 => Kinds::ARRAY,
        rb_ary_cat(it.peek(it.operand(0) as usize), it.inputs(0).argv(), it.operand(0) as _);
    "pushtoarraykwsplat", 2 => Kinds::ARRAY, push_unless_empty(it.peek(1), it.peek(0));
    "opt_newarray_send", operands.word(0) as usize => ANY, send_to_new_array(it);
    "opt_duparray_send", 1 => ANY, rb_vm_opt_duparray_include_p(it.context, it.operands.object(0), it.peek(0));
    "sendforward", count_call_inputs(operands) => ANY, forward_send(it);
    "invokesuperforward", count_call_inputs(operands) => ANY, forward_super(it);
}

/// The receiver, the explicit arguments, and the `...`.
fn count_call_inputs(operands: Operands) -> usize {
    operands.call_data(0).info().argc() + 2
}

fn forward_send(it: Step) -> Object {
    let call = it.operands.call_data(0);
    let send = |info| Some(send_without_site(it.context, info, it.frame.env().block_handler()));
    if let Some(result) = it.frame.with_forwarded_operands(call.info(), send) {
        return result;
    }
    if is_call_return_target(it.peek(call.info().argc() + 1), call.info().name()) {
        return rewind_call(it.frame, 2);
    }
    rb_vm_sendforward(it.context, it.frame, call, it.operands.iseq(1))
}

fn forward_super(it: Step) -> Object {
    let has_own_block = it.operands.iseq(1).present().is_some();
    let call_super =
        |info| (!has_own_block).then(|| send::try_super(it.context, info, true, it.frame.env().block_handler()))?;
    if let Some(result) = it.frame.with_forwarded_operands(it.operands.call_data(0).info(), call_super) {
        return result;
    }
    if is_super_return_target(it.frame) {
        return rewind_call(it.frame, 2);
    }
    rb_vm_invokesuperforward(it.context, it.frame, it.operands.call_data(0), it.operands.iseq(1))
}

fn set_class_variable(it: Step) -> Object {
    rb_vm_setclassvariable(it.frame.iseq(), it.frame, it.name(), it.peek(0), it.operands.class_variable_cache(1));
    Object::NIL
}

fn set_block_param(it: Step) -> Object {
    if let Some(env) = it.frame.env().chain().nth(it.operand(1) as usize) {
        env.set_block_param(it.operand(0) as i32, it.peek(0));
    }
    Object::NIL
}

fn get_special_variable(it: Step) -> Object {
    let (is_named, which) = (it.operand(1) & 1 == 1, it.operand(1) >> 1);
    match (is_named, which as u8) {
        _ if it.operand(1) == 0 && it.operand(0) == 0 => rb_lastline_get(),
        _ if it.operand(1) == 0 => rb_backref_get(),
        (true, b'&') => match_data::get_numbered_group(0),
        (true, b'`') => rb_reg_match_pre(rb_backref_get()),
        (true, b'\'') => rb_reg_match_post(rb_backref_get()),
        (true, _) => rb_reg_match_last(rb_backref_get()),
        (false, _) => match_data::get_numbered_group(which as i32),
    }
}

fn check_defined(it: Step) -> Object {
    let is_defined = rb_vm_defined(it.context, it.frame, it.operand(0), it.operands.object(1), it.peek(0));
    if is_defined { it.operands.object(2) } else { Object::NIL }
}

fn new_regexp(it: Step) -> Object {
    let compile = || RRegexp::from_parts(it.inputs(1), it.operand(0) as i32);
    let parts = || it.inputs(1).iter();
    rb_obj_freeze(construction::reuse(Constructor::Literal(it.operand(0)), parts, || rb_reg_alloc(), compile))
}

fn new_hash(it: Step) -> Object {
    let hash = rb_hash_new_capa((it.operand(0) / 2) as _);
    rb_hash_bulk_insert(it.operand(0) as _, it.inputs(0).argv(), hash);
    hash
}

fn push_unless_empty(array: Object, hash: Object) -> Object {
    if rb_hash_size_num(hash) == 0 { array } else { rb_ary_push(array, hash) }
}

fn send_to_new_array(it: Step) -> Object {
    let (context, count, elements) = (it.context, it.operand(0), it.inputs(0).argv());
    match it.operand(1) {
        operand::NEWARRAY_MAX => rb_vm_opt_newarray_max(context, count, elements),
        operand::NEWARRAY_MIN => rb_vm_opt_newarray_min(context, count, elements),
        operand::NEWARRAY_HASH => rb_vm_opt_newarray_hash(context, count, elements),
        operand::NEWARRAY_PACK => {
            rb_vm_opt_newarray_pack_buffer(context, count - 1, elements, it.peek(0), Object::UNDEF)
        }
        operand::NEWARRAY_PACK_BUFFER => {
            rb_vm_opt_newarray_pack_buffer(context, count - 2, elements, it.peek(1), it.peek(0))
        }
        _ => rb_vm_opt_newarray_include_p(context, count - 1, elements, it.peek(0)),
    }
}
