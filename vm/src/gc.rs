//! Weak references from profiles and compiled code.
//!
//! The GC marks nothing for a payload but its own iseq. When marking ends, before anything is freed or moved, each
//! payload that could refer to an unmarked object is checked: dead references are dropped, and live ones are pinned.

use crate::dispatch_cache;
use crate::payload::HasPayload;
use crate::state::{SHARED, jit, ractor};
use tancho_cruby::*;
use tancho_hir::Object;

/// A minor GC restarts long loops if more than one in this many of the objects allocated since the last survive.
const SURVIVAL_DIVISOR: usize = 16;
/// Pointer authentication signs return addresses in the bits above these.
const ADDRESS_MASK: u64 = (1 << 48) - 1;

/// Must be called before the first GC, during which no Symbol can be made.
pub fn initialize() {
    SHARED.previous_gc.set(GcCounts::read());
    is_marked(rb_cObject);
}

/// Has the next GC check the references in the payload of `iseq`.
pub fn schedule_check(iseq: Object) {
    SHARED.unchecked_iseqs.borrow_mut().insert(iseq);
}

pub fn cancel_check(iseq: Object) {
    SHARED.unchecked_iseqs.borrow_mut().remove(&iseq);
}

pub fn add_build_roots(objects: impl IntoIterator<Item = Object>) {
    SHARED.build_roots.borrow_mut().extend(objects.into_iter().filter(|object| object.is_heap()));
}

pub fn clear_build_roots() {
    SHARED.build_roots.borrow_mut().clear();
}

/// Marks the references that are strong for the moment. Incremental marking does this again in its last step.
pub fn mark_roots() {
    jit().visit_roots(&ractor().runtime, |word| rb_gc_mark_maybe(word));
    SHARED.build_roots.borrow().iter().for_each(|object| rb_gc_mark(*object));
    // ObjectSpace walks the roots too, at times when a stale return address could lead to a swept object.
    if rb_during_gc() != 0 {
        let stack_words = Context::current().native_stack_words().map(|word| word & ADDRESS_MASK);
        jit().visit_running_references(&ractor().runtime, stack_words, |object| rb_gc_mark(object));
    }
}

pub fn finish_marking() {
    let counts = GcCounts::read();
    let previous = SHARED.previous_gc.replace(counts);
    let is_major = counts.major_gcs != previous.major_gcs;
    let unchecked = SHARED.unchecked_iseqs.take();
    SHARED
        .unchecked_iseqs
        .replace(unchecked.into_iter().filter(|iseq| check_payload(Iseq::cast(*iseq), is_major)).collect());

    dispatch_cache::sweep(is_major, |object| is_dead(object, is_major));
    jit().sweep_patterns(is_major);
    ractor().named_groups.iter().for_each(|entry| entry.set(None));

    let allocated = counts.allocated_objects.saturating_sub(previous.allocated_objects);
    if jit().restart_long_loops(&ractor().runtime, is_major || counts.young_survivors > allocated / SURVIVAL_DIVISOR) {
        Context::current().raise_empty_interrupt();
    }
}

fn is_dead(object: Object, is_major: bool) -> bool {
    object.is_heap() && (is_major || !object.is_old()) && !is_marked(object)
}

/// Returns whether the payload of `iseq` still refers to a young object.
fn check_payload(iseq: Iseq, is_major: bool) -> bool {
    let is_dead = |object| is_dead(object, is_major);
    let Some(payload) = iseq.payload().filter(|_| !is_dead(iseq.object())) else { return false };
    jit().forget_objects(payload, is_dead);
    let mut has_young_reference = false;
    payload.visit_references(|object| {
        if object.is_heap() {
            has_young_reference |= !object.is_old();
            // It is marked already, so this only pins it.
            rb_gc_mark(object);
        }
    });
    has_young_reference
}

/// Runs a major GC, and aborts if the heap is inconsistent.
pub fn verify_heap() {
    rb_gc();
    gc_verify_internal_consistency_m(rb_mGC);
}
