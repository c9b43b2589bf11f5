//! The allocation that `Class#new` begins with.

use crate::bytecode::{CallSite, Pc};
use crate::dispatch::EntryTraits;
use crate::frontend::graph::Graph;
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::{Assumption, Stability};
use crate::ir::{ExitReason, Op, Value};
use crate::object::Object;
use crate::types::Kinds;

impl Translator<'_> {
    /// The first half of `Class#new`. The call of `initialize` follows in the bytecode.
    pub fn translate_new(&mut self, call: &CallSite, otherwise: Pc) {
        let receiver = self.graph.peek(call.argc);
        let Some(class) = self.graph.function.as_object(receiver).or_else(|| self.guard_instantiated_class(receiver))
        else {
            return self.allocate_if_builtin_new(call, otherwise);
        };
        let new = Some(self.host.observe(class).class)
            .filter(|it| it.is_heap())
            .and_then(|it| self.host.find_method(it, call.name));
        let Some(new) = new.filter(|_| self.graph.known_class(self.graph.peek(call.argc)).is_some()) else {
            return self.allocate_if_builtin_new(call, otherwise);
        };
        self.graph.assume(Assumption::Method(new.found));
        if !self.host.is_builtin_new(class, &new) {
            return self.go_to(otherwise);
        }
        match self.host.instance_template(class) {
            Some(template) => {
                self.graph.assume_allocator(class);
                let members = vec![self.graph.const_object(Object::NIL); template.members.into()];
                let object = self.graph.new_object(template, &members);
                self.store_new_object(call, object);
            }
            None => self.emit_allocator_call(call),
        }
    }

    /// `new` has no profile, but the call of `initialize` after it does.
    fn guard_instantiated_class(&mut self, receiver: Value) -> Option<Object> {
        let profile = self.host.profile(self.inline_frame().code.iseq, self.graph.site.next_pc);
        let classes: Vec<_> = profile.at(0).map(|observed| observed.class).collect();
        let class = *classes.first().filter(|first| first.is_heap() && classes.iter().all(|it| it == *first))?;
        if self.graph.has_failed(ExitReason::Uncommon)
            || matches!(self.host.class_stability(class), Stability::Singleton(_))
        {
            return None;
        }
        let is_expected = self.graph.emit_is_object(receiver, class);
        self.graph.guard_or_exit(is_expected, ExitReason::Uncommon);
        let constant = self.graph.const_object(class);
        self.graph.state.substitute(receiver, constant);
        Some(class)
    }

    fn store_new_object(&mut self, call: &CallSite, object: Value) {
        let values = &mut self.graph.top_mut().values;
        let receiver = values.len() - 1 - call.argc;
        values[receiver - 1..=receiver].fill(object);
    }

    fn allocate_if_builtin_new(&mut self, call: &CallSite, otherwise: Pc) {
        let receiver = self.graph.peek(call.argc);
        let entry = self.graph.emit_find_method(receiver, call.name);
        let is_class_new = self.graph.emit_has_traits(entry, EntryTraits::IS_CLASS_NEW);
        let ask_helper = |graph: &mut Graph| {
            let name = graph.const_int(call.name.0 as i64);
            graph.emit_helper(Helper::HasBuiltinNew, &[receiver, name])
        };
        let is_builtin = self.graph.emit_if_else(is_class_new, |graph| graph.const_object(Object::TRUE), ask_helper);
        let is_custom = self.graph.emit_has_kind(is_builtin, Kinds::FALSY);
        let builtin_state = self.graph.fork(is_custom);
        self.go_to(otherwise);
        self.graph.state = builtin_state;
        self.emit_allocator_call(call);
    }

    /// The helper stores the object in both its slots, as the interpreter would, in case the code is invalidated.
    fn emit_allocator_call(&mut self, call: &CallSite) {
        let args = [self.graph.constant(Op::Context), self.graph.const_int(call.data as i64)];
        self.graph.emit_call(Op::Helper(Helper::Allocate), &args, 0, false, None);
        let receiver_slot = self.graph.top().top(&self.graph.frame()) - 1 - call.argc as i32;
        self.graph.emit(Op::LoadSlot(receiver_slot - 1), &[]);
        let object = self.graph.emit(Op::LoadSlot(receiver_slot), &[]);
        self.store_new_object(call, object);
    }
}
