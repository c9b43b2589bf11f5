//! The transfers of control between the interpreter and compiled code.

pub mod call;
mod exception;
pub mod osr;
pub mod resumption;
