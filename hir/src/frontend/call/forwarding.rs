//! Methods that take `...`. Their frames hold the caller's arguments as they came, and the callinfo that describes
//! them.

use crate::bytecode::{CallFlags, CallSite, Code, RuntimeCall};
use crate::frontend::call::{Arguments, BoundArguments, Call};
use crate::frontend::graph::{AbstractState, ClassCandidate};
use crate::frontend::translate::{Env, Translator};
use crate::ir::FrameState;
use crate::object::Object;
use std::rc::Rc;

/// What an inlined method has been given for its `...`.
#[derive(Clone)]
pub struct Forwarded {
    count: usize,
    keywords: Vec<Object>,
    callinfo: Object,
}

impl Translator<'_> {
    /// A copy of `code` with a local for each of `arguments`, and the values of those locals.
    pub fn bind_forwarded(
        &mut self,
        code: &Code,
        arguments: &Arguments,
    ) -> Option<(Rc<Code>, BoundArguments, Forwarded)> {
        let callinfo = arguments.callinfo.filter(|_| arguments.splat.is_none() && arguments.keyword_splat.is_none())?;
        let (keywords, values): (Vec<_>, Vec<_>) = arguments.keywords.iter().copied().unzip();
        let mut params = [&arguments.positional[..], &values].concat();
        let forwarded = Forwarded { count: params.len(), keywords, callinfo };
        params.push(self.graph.const_object(callinfo));
        let code = Code { locals: code.locals + forwarded.count as u32, ..code.clone() };
        Some((Rc::new(code), BoundArguments { params, start: 0 }, forwarded))
    }

    /// A call that ends in `...`.
    pub fn translate_forward(&mut self, site: &CallSite, fallback: &RuntimeCall) -> Vec<AbstractState> {
        let mut continuations = Vec::new();
        match self.collect_forwarded_arguments(site) {
            Some(arguments) => {
                let (receiver, block) = (self.graph.peek(arguments.operand_count - 1), self.get_method_block());
                // The profile has nothing on the arguments.
                let class = ClassCandidate::UNKNOWN;
                continuations = self.dispatch(&Call { site, receiver, class, arguments, block, first_operand: 2 });
            }
            None => self.graph.jump_to_fallback(),
        }
        if self.graph.enter_fallback() {
            self.emit_runtime_call(fallback);
        }
        continuations
    }

    fn collect_forwarded_arguments(&mut self, site: &CallSite) -> Option<Arguments> {
        let Env::Inlined(depth) = self.find_env(self.inline_frame().code.nesting) else { return None };
        let Forwarded { count, keywords, callinfo } = self.inline_stack[depth].forwarded.clone()?;
        if site.flags.contains(CallFlags::SPLAT) {
            return None;
        }
        let mut positional = self.graph.operands(site.argc + 1)[..site.argc].to_vec();
        positional.extend(&self.graph.state.frames[depth].values[FrameState::LOCALS..][..count]);
        let values = positional.split_off(positional.len() - keywords.len());
        Some(Arguments {
            positional,
            keywords: keywords.into_iter().zip(values).collect(),
            operand_count: site.argc + 2,
            callinfo: (site.argc == 0).then_some(callinfo),
            ..Arguments::default()
        })
    }
}
