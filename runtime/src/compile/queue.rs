//! The compiler thread, and the jobs and results that pass to and from it.

use crate::code::unit::UnitId;
use crate::compile::compiler::{Compiler, Job, Outcome};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

/// Compiling more instructions than this takes megabytes, which `malloc` would otherwise keep for this thread.
const LARGE_FUNCTION: usize = 2000;
/// Ruby pauses while code is installed, and any number of jobs can finish during one long call of C.
const MAX_BATCH_SIZE: usize = 16;

struct Queue {
    waiting: Vec<Job>,
    running: Option<UnitId>,
    finished: Vec<Outcome>,
    has_thread: bool,
}

static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { waiting: Vec::new(), running: None, finished: Vec::new(), has_thread: false });
static WORK_ARRIVED: Condvar = Condvar::new();
/// Whether [`take_finished`] has anything to do. It is asked on every interpreted call, so it takes no lock.
static HAS_FINISHED_JOBS: AtomicBool = AtomicBool::new(false);

fn lock_queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn submit(compiler: &Arc<Compiler>, job: Job) {
    static FORK_HANDLERS: Once = Once::new();
    FORK_HANDLERS.call_once(|| {
        // SAFETY: the handlers are functions that live as long as the process.
        _ = unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(after_fork_in_child)) }
    });
    let mut queue = lock_queue();
    queue.waiting.push(job);
    // The compiler thread waits when it cannot allocate, which it must not do while it holds the lock.
    let unfinished_count = queue.waiting.len() + 1;
    queue.finished.reserve(unfinished_count);
    wake(&mut queue, compiler);
}

#[inline]
pub fn has_finished_jobs() -> bool {
    HAS_FINISHED_JOBS.load(Ordering::Relaxed)
}

/// The first [`MAX_BATCH_SIZE`] jobs that have finished, or only that of `only_unit`. In a forked child, this also restarts
/// the others.
pub fn take_finished(compiler: &Arc<Compiler>, only_unit: Option<UnitId>) -> Vec<Outcome> {
    let mut queue = lock_queue();
    let is_selected = |outcome: &mut Outcome| only_unit.is_none_or(|unit| unit == outcome.unit);
    let outcomes = queue.finished.extract_if(.., is_selected).take(MAX_BATCH_SIZE).collect();
    HAS_FINISHED_JOBS.store(!queue.finished.is_empty(), Ordering::Relaxed);
    if !queue.has_thread && !queue.waiting.is_empty() {
        wake(&mut queue, compiler);
    }
    outcomes
}

/// If no thread can be started, the jobs wait and the program runs on in the interpreter.
fn wake(queue: &mut Queue, compiler: &Arc<Compiler>) {
    if !queue.has_thread {
        let (compiler, started) = (compiler.clone(), Arc::new(Barrier::new(2)));
        let thread = std::thread::Builder::new().name("tancho".into()).stack_size(16 << 20);
        let run = {
            let started = started.clone();
            move || {
                crate::compile::compiler::initialize_thread();
                started.wait();
                work(&compiler)
            }
        };
        queue.has_thread = with_signals_blocked(|| thread.spawn(run).is_ok());
        // libc aborts if a thread's TLS cannot be allocated, so that must precede the program's next allocation.
        if queue.has_thread {
            started.wait();
        }
    }
    WORK_ARRIVED.notify_one();
}

/// A new thread inherits the mask, and so never takes a signal that is meant for Ruby.
fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
    // SAFETY: both sets are initialized by the calls that fill them, and the mask is put back as it was.
    unsafe {
        let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&raw mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut before);
        let result = action();
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before, std::ptr::null_mut());
        result
    }
}

fn dropped(unit: UnitId) -> Outcome {
    Outcome { unit, result: None, time: Duration::ZERO }
}

fn work(compiler: &Compiler) {
    loop {
        let mut queue = WORK_ARRIVED
            .wait_while(lock_queue(), |queue| queue.waiting.is_empty())
            .unwrap_or_else(PoisonError::into_inner);
        let demand = |job: &Job| job.demand.load(Ordering::Relaxed);
        let hottest = (0..queue.waiting.len()).rev().max_by_key(|index| demand(&queue.waiting[*index])).unwrap_or(0);
        let job = queue.waiting.swap_remove(hottest);
        queue.running = Some(job.unit);
        drop(queue);

        let is_invalid = demand(&job) == u32::MAX;
        let is_large = job.input.instruction_count() > LARGE_FUNCTION;
        let outcome = if is_invalid { dropped(job.unit) } else { compiler.run(job) };
        let mut queue = lock_queue();
        queue.running = None;
        queue.finished.push(outcome);
        HAS_FINISHED_JOBS.store(true, Ordering::Relaxed);
        drop(queue);
        #[cfg(target_env = "gnu")]
        if is_large {
            // SAFETY: it has no preconditions.
            unsafe { libc::malloc_trim(0) };
        }
    }
}

thread_local! {
    static HELD_OVER_FORK: Cell<Option<MutexGuard<'static, Queue>>> = const { Cell::new(None) };
}

extern "C" fn before_fork() {
    HELD_OVER_FORK.set(Some(lock_queue()));
}

extern "C" fn after_fork() {
    HELD_OVER_FORK.take();
}

extern "C" fn after_fork_in_child() {
    if let Some(mut queue) = HELD_OVER_FORK.take() {
        let interrupted = queue.running.take().map(dropped);
        queue.finished.extend(interrupted);
        queue.has_thread = false;
        HAS_FINISHED_JOBS.store(true, Ordering::Relaxed);
    }
}
