//! Raising exceptions, and running code under an `ensure` or a catch-all.

use crate::*;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use tancho_hir::Object;
use tancho_lower::ProtectedCall;

/// Raises an instance of `class`.
pub fn raise(class: Object, message: &'static CStr) -> ! {
    // SAFETY: the argument matches the format.
    unsafe { rb_raise(class, c"%s".as_ptr(), message.as_ptr()) }
}

/// Converts `value`, which the block of `Array#to_h` returned for `index`, or raises as that method does.
pub fn convert_to_pair(value: Object, index: i64) -> Object {
    let pair = rb_check_array_type(value);
    // SAFETY: the arguments match the formats, in which `%li\v` takes an object.
    unsafe {
        match RArray::of(pair).map(RArray::len) {
            Some(2) => pair,
            Some(length) => {
                rb_raise(rb_eArgError, c"wrong array length at %ld (expected 2, was %ld)".as_ptr(), index, length)
            }
            None => {
                let format = c"wrong element type %li\x0b at %ld (expected array)";
                rb_raise(rb_eTypeError, format.as_ptr(), rb_obj_class(value), index)
            }
        }
    }
}

/// Runs `action`, and then `finish` with `frame` even if `action` raises.
pub fn call_with_ensure(
    mut action: Action,
    finish: extern "C" fn(ControlFrame) -> Object,
    frame: ControlFrame,
) -> Object {
    extern "C" fn run(action: &mut Action) -> Object {
        action()
    }
    rb_ensure(run, &mut action, finish, frame)
}

/// Returns the tag of the exception that `call` raises, or zero. The exception stays in the execution context.
///
/// # Safety
/// `call` must have a function that takes up to six words, and its arguments.
pub unsafe extern "C" fn call_protected(call: &mut ProtectedCall) -> u64 {
    type Word = MaybeUninit<u64>;
    extern "C" fn run(&ProtectedCall { function, args: [a, b, c, d, e, f] }: &ProtectedCall) -> u64 {
        // SAFETY: the C convention passes six words in registers, which the function may ignore.
        let function =
            unsafe { std::mem::transmute::<u64, extern "C" fn(Word, Word, Word, Word, Word, Word) -> u64>(function) };
        function(a, b, c, d, e, f)
    }
    let mut state = 0;
    call.function = rb_protect(run, call, &mut state);
    state as u64
}

/// Runs `action`, which runs no Ruby. Returns false if it fails to allocate, and then discards the exception.
pub fn try_allocating(mut action: &mut dyn FnMut()) -> bool {
    extern "C" fn run(call: &ProtectedCall) -> u64 {
        // SAFETY: the word is the address of `action`, which outlives this call.
        unsafe { (*(call.function as *mut &mut dyn FnMut()))() };
        0
    }
    let (context, mut state) = (Context::current(), 0);
    let error = context.error();
    rb_protect(run, &ProtectedCall { function: &raw mut action as u64, args: [MaybeUninit::uninit(); _] }, &mut state);
    context.set_error(error);
    state == 0
}

/// Has CRuby's crash reports include `text`.
pub fn add_to_crash_report(text: &'static CStr) {
    extern "C" fn write_text(report: *mut libc::FILE, text: u64) {
        // SAFETY: the VM passes the stream of the report, and the address of `text`.
        unsafe { libc::fputs(text as _, report) };
    }
    rb_bug_reporter_add(write_text, text.as_ptr() as u64);
}
