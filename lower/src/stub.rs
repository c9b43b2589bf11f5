//! The stub through which cold paths call C without making the hot path spill its registers.

use crate::calls::PRESERVING_ARGS;
use crate::{TRUSTED, WORD};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

/// A function that saves every register. It takes the address of a C function followed by its arguments, calls it,
/// and overwrites the function's address with the result.
pub fn preserving_call_stub(isa: &dyn TargetIsa) -> ir::Function {
    let mut own = Signature::new(CallConv::PreserveAll);
    own.params.push(AbiParam::new(WORD));
    let mut callee = Signature::new(isa.default_call_conv());
    callee.params = vec![AbiParam::new(WORD); PRESERVING_ARGS];
    callee.returns.push(AbiParam::new(WORD));

    let mut function = ir::Function::with_name_signature(ir::UserFuncName::user(0, 0), own);
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let request = b.block_params(entry)[0];
    let words: Vec<_> =
        (0..=PRESERVING_ARGS as i32).map(|index| b.ins().load(WORD, TRUSTED, request, 8 * index)).collect();
    let callee = b.import_signature(callee);
    let call = b.ins().call_indirect(callee, words[0], &words[1..]);
    let result = b.inst_results(call)[0];
    b.ins().store(TRUSTED, result, request, 0);
    b.ins().return_(&[]);
    b.seal_all_blocks();
    b.finalize(isa.frontend_config());
    function
}
