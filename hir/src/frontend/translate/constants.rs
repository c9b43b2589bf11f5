//! Constants, from the inline caches that the interpreter has filled.

use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::Assumption;
use crate::ir::{ExitReason, Field, Op};
use crate::object::Object;

impl Translator<'_> {
    pub fn translate_constant(&mut self, cache: u64) {
        match self.host.constant(cache) {
            Some(constant) => {
                if let Some(cref) = constant.cref {
                    self.guard_cache_hit(cache, constant.cache_entry, cref);
                }
                constant.names.iter().for_each(|name| self.graph.assume(Assumption::Constant(*name)));
                self.push_object(constant.value);
            }
            None if self.skip_unreached() => {}
            None => self.graph.jump_to_fallback(),
        }
        self.join_with_fallback(|translator| {
            let args = [translator.graph.constant(Op::Context), translator.graph.const_int(cache as i64)];
            translator.graph.emit_helper_call(Helper::GetConstant, &args, 0);
        });
    }

    /// Hits only where the interpreter's `cache` would. `cref` may be the address of a cref that has been freed.
    fn guard_cache_hit(&mut self, cache: u64, entry: Object, cref: u64) {
        let actual_cref = self.emit_cref();
        let is_same_cref = self.graph.emit_equals(actual_cref, cref as i64);
        self.graph.guard_or_fallback(is_same_cref, ExitReason::Uncommon);
        if self.graph.function.as_int(actual_cref).is_some() {
            return;
        }
        if self.graph.has_failed(ExitReason::Uncommon) {
            // The cache keeps being refilled, and the collection of each entry would invalidate the code.
            self.graph.jump_to_fallback();
        } else {
            let cache = self.graph.const_int(cache as i64);
            let actual_entry = self.graph.emit_load(Field::Version, cache);
            let is_same_entry = self.graph.emit_is_address(actual_entry, entry);
            self.graph.guard_or_fallback(is_same_entry, ExitReason::Uncommon);
        }
    }
}
