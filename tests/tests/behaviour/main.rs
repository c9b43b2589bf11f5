//! One behaviour in each test: the interpreter's result, and what the compiler did to get it.

mod api;
mod compile_limits;
mod dynamic_calls;
mod environment;
mod exits;
mod inlining;
mod invalidation;
mod library;
mod overrides;
mod parameters;
mod regexps;
mod self_hosted;
mod speculation;
mod startup;
mod tiering;
mod unwinding;
