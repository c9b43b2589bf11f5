//! Why compiled code takes a side exit.

use super::syntax::derive_syntax;

macro_rules! exit_reasons {
    ($($name:ident = $key:literal, $description:literal;)*) => {
        /// Why compiled code exits to the interpreter.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ExitReason {
            $(#[doc = $description] $name,)*
        }

        impl ExitReason {
            /// Every reason, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its counter's key, without `exit_`.
            pub fn key(self) -> &'static str {
                match self { $(Self::$name => $key,)* }
            }

            /// Its description in `Tancho.stats_string`.
            pub fn description(self) -> &'static str {
                match self { $(Self::$name => $description,)* }
            }
        }

        derive_syntax!(ExitReason { $($name;)* });
    };
}

exit_reasons! {
    Unreached = "unreached", "code ran that had not run before";
    Type = "type", "a value had a class not seen before";
    Shape = "shape", "an object had instance variables laid out in a way not seen before";
    Overflow = "overflow", "a number was outside the fast range";
    Bounds = "bounds", "an index was negative or out of range";
    Shared = "shared", "an Array was frozen or shared its elements";
    Uncommon = "uncommon", "an intrinsic met a case that needs its fallback";
    Unsupported = "unsupported", "an instruction is left to the interpreter";
    Interrupt = "interrupt", "another thread, a signal or a finalizer was waiting";
    StackDepth = "stack_depth", "a stack was nearly full";
    Tracing = "tracing", "a trace hook was enabled";
    Stress = "stress", "TANCHO_STRESS=exits";
    Hot = "hot", "code has run often enough to be compiled with more inlined";
    LoopDone = "loop_done", "a method that was entered at a loop came to its end";
    CalleeExited = "callee_exited", "a method called without a frame took a side exit";
    NoMemory = "no_memory", "an allocation failed under a `rescue` or `ensure` clause";
}

impl ExitReason {
    /// Its bit in a set of reasons.
    pub fn bit(self) -> u16 {
        1 << self as u16
    }

    /// Whether compiling again with a better profile could avoid the exit.
    pub fn is_misprediction(self) -> bool {
        (self as u8) < Self::Unsupported as u8
    }

    /// Whether the interpreter's profile will show what was missing.
    pub fn is_cured_by_profiling(self) -> bool {
        matches!(self, Self::Unreached | Self::Type | Self::Shape)
    }
}
