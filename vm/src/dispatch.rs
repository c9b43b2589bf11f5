//! Calls a method that is only known at run time. Each `try_` function returns `None`, having done nothing, if the call
//! needs the VM's general setup.

use crate::entry::call::run_pushed_frame;
use crate::method_names::HasMethodName;
use crate::{dispatch_cache, ivar_cache, method_cache};
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::dispatch::EntryTraits;
use tancho_hir::intrinsics::Intrinsic;
use tancho_lower::DispatchEntry;

/// A call with positional arguments.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub context: Context,
    pub receiver: Object,
    pub arguments: Values<'a>,
    /// The number of the top frame's operands that belong to the call.
    pub operand_count: usize,
    pub block: BlockHandler,
    /// Runs the frame of a Ruby method or block, once that has been pushed.
    pub run_frame: fn(Context) -> Object,
}

impl Invocation<'_> {
    #[inline(always)]
    pub fn try_call(self, method: MethodEntry) -> Option<Object> {
        match method.method_type() {
            method_type::RUBY | method_type::BLOCK => {
                self.try_run(NewFrame::for_method(method, self.receiver)?.with_block(self.block)?)
            }
            method_type::C => {
                method.try_call_c(self.context, self.receiver, self.arguments, self.block, self.operand_count)
            }
            method_type::READER if self.arguments.is_empty() => Some(ivar_cache::read_attribute(self.receiver, method)),
            method_type::OPTIMIZED => self.try_call_optimized(method),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn try_run(self, frame: NewFrame) -> Option<Object> {
        frame.push(self.context, self.operand_count, self.arguments)?;
        Some((self.run_frame)(self.context))
    }

    /// Runs the receiver, which is a Proc.
    #[inline(always)]
    pub fn try_call_proc(self) -> Option<Object> {
        let (block, is_lambda) =
            CapturedBlock::from_proc(self.receiver).filter(|_| self.block == BlockHandler::NONE)?;
        let result = self.try_run(NewFrame::for_block(block, is_lambda));
        // The frame holds only an address into the Proc's environment.
        std::hint::black_box(self.receiver);
        result
    }

    #[inline(never)]
    fn try_call_optimized(self, method: MethodEntry) -> Option<Object> {
        match rb_get_cme_def_body_optimized_type(method) {
            optimized_method_type::CALL => self.try_call_proc(),
            optimized_method_type::SEND => {
                let (name, arguments) = self.arguments.split_first()?;
                let method = method_cache::resolve(self.receiver.class(), find_name_id(name)?).method;
                // The recursion would take native stack for each `:send` among the arguments.
                (!method.is_optimized(optimized_method_type::SEND))
                    .then(|| Self { arguments, ..self }.try_call(method))?
            }
            _ => None,
        }
    }

    /// Calls the `method_missing` of a receiver that has no method for `call`, if that is written in Ruby.
    #[inline(never)]
    fn try_call_missing(self, call: CallInfo) -> Option<Object> {
        let (name, symbol) = (Intrinsic::BasicObjectMethodMissing.id(), [rb_id2sym(call.name())]);
        let method = method_cache::resolve(self.receiver.class(), name).method;
        let frame =
            NewFrame::for_method(method, self.receiver).filter(|_| call.name() != name)?.with_block(self.block)?;
        self.context.record_missing_method(call);
        self.context.frame().with_pushed(Values::of(&symbol), self.arguments, |arguments| {
            Invocation { arguments, operand_count: self.operand_count + arguments.len(), ..self }.try_run(frame)
        })
    }
}

/// Runs `action` with the invocation for the operands of `call`, which compiled code has on top of the VM stack.
#[inline(always)]
pub fn with_invocation(
    context: Context,
    call: CallInfo,
    block: BlockHandler,
    action: impl Fn(Invocation) -> Option<Object>,
) -> Option<Object> {
    let receiver = context.frame().peek(call.operand_count());
    context.frame().with_positional_arguments(call, |arguments, operand_count| {
        let operand_count = operand_count + 1;
        action(Invocation { context, receiver, arguments, operand_count, block, run_frame: run_pushed_frame })
    })
}

/// Makes the call of `site` with `block`, from compiled code. Returns undef after a side exit.
#[inline(never)]
pub fn send(context: Context, site: CallData, block: BlockHandler) -> Object {
    let call = site.info();
    let result = with_invocation(context, call, block, |invocation| {
        let resolution = method_cache::resolve(invocation.receiver.class(), call.name());
        let visibility =
            if call.has(call_flag::SELF_RECEIVER) { EntryTraits::RESPONDS_PRIVATELY } else { EntryTraits::RESPONDS };
        match () {
            // An empty `**hash` keeps a Proc from destructuring its argument.
            _ if call.has(call_flag::KEYWORD_SPLAT) && invocation.receiver.heap_type() == T_DATA => None,
            _ if resolution.found.has_overload() => None,
            _ if resolution.traits.contains(visibility) => invocation.try_call(resolution.method),
            _ if resolution.found.is_negative() => invocation.try_call_missing(call),
            _ => None,
        }
    });
    result.unwrap_or_else(|| {
        let receiver = context.frame().peek(call.operand_count());
        run_call_handler(context, site, find_call_cache(context.frame(), site, receiver), block)
    })
}

/// The same for a `call` that no bytecode has.
#[inline]
pub fn send_without_site(context: Context, call: CallInfo, block: BlockHandler) -> Object {
    CallData::with_temporary(call, |site| send(context, site, block))
}

/// Has the VM's handler in `cache` set the arguments of `site` up, and runs the callee.
pub fn run_call_handler(context: Context, site: CallData, cache: CallCache, block: BlockHandler) -> Object {
    if site.info().has(call_flag::BLOCK_ARGUMENT) {
        context.frame().pop();
    }
    match cache.call(context, site, context.frame().peek(site.info().argc()), block) {
        Object::UNDEF => run_pushed_frame(context),
        result => result,
    }
}

fn find_call_cache(frame: ControlFrame, site: CallData, receiver: Object) -> CallCache {
    if site.cache().is_valid_for(receiver.class()) {
        return site.cache();
    }
    find_stored_call_cache(site.info(), receiver.class()).unwrap_or_else(|| {
        rb_zjit_vm_search_method(frame.iseq(), site, receiver);
        store_call_cache(site.info(), site.cache());
        site.cache()
    })
}

/// The VM's cache for `call` on instances of `class`, which a site with several classes of receiver keeps losing.
pub fn find_stored_call_cache(call: CallInfo, class: Object) -> Option<CallCache> {
    let cache = CallCache::cast(dispatch_cache::find(class.0, call.address())?.get().found);
    cache.is_valid_for(class).then_some(cache)
}

pub fn store_call_cache(call: CallInfo, cache: CallCache) {
    // The cache for a missing method is static, and has no class.
    if cache.class().is_heap() {
        let (key, selector) = (cache.class().0, call.address());
        dispatch_cache::insert(DispatchEntry { key, selector, found: cache.object(), ..DispatchEntry::UNUSED });
    }
}
