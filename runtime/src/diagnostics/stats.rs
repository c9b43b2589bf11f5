//! Counters, and the locations behind the largest of them.

use rustc_hash::FxHashMap;
use tancho_hir::ir::ExitReason;

/// Events at further locations only add to the counters.
pub const MAX_EVENT_KEYS: usize = 20_000;

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What has happened since the start or the last reset.
        #[derive(Debug, Default)]
        pub struct Stats {
            $($(#[$doc])* pub $name: u64,)*
            /// Side exits by [`ExitReason`].
            pub exits: [u64; ExitReason::ALL.len()],
            /// The count of each event, by kind, location and reason. Kept under `TANCHO_STATS`.
            pub events: FxHashMap<(Event, String, String), u64>,
        }

        impl Stats {
            fn list_scalar_counters(&self) -> Vec<(String, u64)> {
                vec![$((stringify!($name).into(), self.$name)),*]
            }
        }
    };
}

counters! {
    /// Methods, blocks and loops whose code was installed, each time.
    compiled_iseq_count,
    /// Those of them that were loops entered in mid-run.
    compiled_loop_count,
    /// Methods and blocks inlined into them.
    inlined_frame_count,
    /// Compiles that replaced code which kept exiting.
    recompile_count,
    /// Compiles that failed because of a bug in Tancho.
    compile_error_count,
    /// Methods and blocks left to the interpreter for their size.
    too_large_count,
    /// Methods and blocks left to the interpreter because `TANCHO_MEM_SIZE` was reached or memory was low.
    out_of_memory_count,
    /// Times that compiled code handed over to the interpreter.
    side_exit_count,
    /// Calls that compiled code left to the VM's dispatch. Only counted under `TANCHO_STATS`.
    fallback_count,
    /// Times that a running loop was entered.
    loop_entry_count,
    /// Functions invalidated because an assumption broke.
    invalidation_count,
    /// Regexp patterns whose code was installed.
    compiled_regexp_count,
    /// Searches that such code has done.
    regexp_search_count,
    /// Searches left to Onigmo.
    regexp_fallback_count,
    /// Time spent compiling, on any thread.
    compile_time_ns,
    /// The part of that for which Ruby was paused.
    pause_time_ns,
    /// The longest such pause.
    longest_pause_ns,
}

/// A kind of event that is counted by location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Event {
    Exit,
    Fallback,
    Invalidation,
    CompileError,
    RegexpFallback,
}

impl Stats {
    /// Every counter, by name.
    pub fn counters(&self) -> Vec<(String, u64)> {
        let exits =
            ExitReason::ALL.iter().map(|reason| (format!("exit_{}", reason.key()), self.exits[*reason as usize]));
        self.list_scalar_counters().into_iter().chain(exits).collect()
    }

    /// Counts one `event` at `location`.
    pub fn record_event(&mut self, event: Event, location: String, reason: String) {
        let key = (event, location, reason);
        if self.events.len() < MAX_EVENT_KEYS || self.events.contains_key(&key) {
            *self.events.entry(key).or_default() += 1;
        }
    }

    /// The `limit` most frequent rows of `event`: count, location and reason.
    pub fn top(&self, event: Event, limit: usize) -> Vec<(u64, &str, &str)> {
        let matching = self.events.iter().filter(|((kind, ..), _)| *kind == event);
        let mut rows: Vec<_> =
            matching.map(|((_, location, reason), count)| (*count, location.as_str(), reason.as_str())).collect();
        rows.sort_unstable_by_key(|&(count, location, reason)| (std::cmp::Reverse(count), location, reason));
        rows.truncate(limit);
        rows
    }
}
