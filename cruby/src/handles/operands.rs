//! Turns the operands of a call with a splat or `...` into positional arguments, for as long as an action runs.
//!
//! An action returns `None`, having done nothing, if it cannot make the call. The operands are then as they were.

use crate::call_flag::*;
use crate::raw::write;
use crate::*;
use tancho_hir::Object;

/// A longer splat is left to the VM, which does not copy it to the stack.
const MAX_SPREAD: usize = 64;

impl ControlFrame {
    /// Runs `action` with `first` and then `second` pushed on the operand stack. It gets those values.
    #[inline]
    pub fn with_pushed(
        self,
        first: Values,
        second: Values,
        action: impl FnOnce(Values) -> Option<Object>,
    ) -> Option<Object> {
        let (start, count) = (self.sp(), first.len() + second.len());
        if count > MAX_SPREAD || !self.has_room_up_to(start + 8 * count as u64) {
            return None;
        }
        for (offset, value) in (0..).step_by(8).zip(first.iter().chain(second.iter())) {
            // SAFETY: the stack has room for `count` values.
            unsafe { write(start, offset, value) };
        }
        self.set_sp(start + 8 * count as u64);
        action(Values::new(start, count)).or_else(|| {
            self.set_sp(start);
            None
        })
    }

    /// Runs `action` with the arguments of `call`, and the number of operands that are then above its receiver. Returns
    /// `None` if there are keywords, or the VM would save an allocation.
    #[inline(always)]
    pub fn with_positional_arguments(
        self,
        call: CallInfo,
        mut action: impl FnMut(Values, usize) -> Option<Object>,
    ) -> Option<Object> {
        let operand_count = call.operand_count();
        let mut arguments = self.operands(operand_count).take(call.argc());
        if call.has(KEYWORDS | OWNS_KEYWORDS | OWNS_SPLAT) {
            return None;
        }
        if call.has(KEYWORD_SPLAT) {
            (_, arguments) = arguments.split_last().filter(|(keywords, _)| has_no_keywords(*keywords))?;
        }
        if !call.has(SPLAT) {
            return action(arguments, operand_count);
        }
        let (splat, leading) = arguments.split_last()?;
        let elements = RArray::of(splat).filter(|array| !array.ends_in_keywords())?.elements();
        self.with_pushed(leading, elements, |arguments| action(arguments, operand_count + arguments.len()))
    }

    /// Runs `action` with the `...` on top of the operand stack replaced by the operands that it stands for. It gets the
    /// callinfo that `site` then has. Returns `None` if there are literal keywords, or this frame did not receive them.
    #[inline]
    pub fn with_forwarded_operands(
        self,
        site: CallInfo,
        action: impl FnOnce(CallInfo) -> Option<Object>,
    ) -> Option<Object> {
        const SPLATS: u32 = SPLAT | KEYWORD_SPLAT | OWNS_SPLAT | OWNS_KEYWORDS;
        let (env, forwarded) = (self.env(), CallInfo(self.peek(0).0));
        let can_pack =
            !site.has(SPLAT) && !forwarded.has(!(SPLATS | SIMPLE | SELF_RECEIVER | BARE_NAME | BLOCK_ARGUMENT));
        if !can_pack || !env.has(frame_flag::LOCAL) || env.has(frame_flag::ESCAPED) {
            return None;
        }
        let (count, flags) = (forwarded.argc(), forwarded.flags() & SPLATS | site.flags() & SELF_RECEIVER);
        let call = CallInfo::pack(site.name(), flags, site.argc() + count)?;
        // They lie below the locals.
        let operands = Values::new(env.locals_address(self.iseq().body().local_count() as usize + count), count);
        self.pop();
        self.with_pushed(operands, Values::of(&[]), |_| action(call)).or_else(|| {
            self.push(Object(forwarded.0));
            None
        })
    }
}
