//! A frame of the abstract state. States share it until one changes it, so a fork or snapshot costs little for callers.

use crate::ir::{FrameState, Function, StateId};
use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

#[derive(Clone)]
pub struct SharedFrame(Rc<Contents>);

#[derive(Clone)]
struct Contents {
    state: FrameState,
    /// The result of the last [`SharedFrame::intern`], unless the frame has changed since.
    interned: Cell<Option<StateId>>,
}

impl SharedFrame {
    pub fn new(state: FrameState) -> Self {
        Self(Rc::new(Contents { state, interned: Cell::new(None) }))
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// The id that this frame already has under `caller`.
    pub fn get_interned(&self, function: &Function, caller: Option<StateId>) -> Option<StateId> {
        self.0.interned.get().filter(|id| function.states[*id].caller == caller)
    }

    pub fn intern(&self, function: &mut Function, caller: Option<StateId>) -> StateId {
        let id = function.intern_state(FrameState { caller, ..self.0.state.clone() });
        self.0.interned.set(Some(id));
        id
    }
}

impl Deref for SharedFrame {
    type Target = FrameState;

    fn deref(&self) -> &FrameState {
        &self.0.state
    }
}

impl DerefMut for SharedFrame {
    fn deref_mut(&mut self) -> &mut FrameState {
        let contents = Rc::make_mut(&mut self.0);
        contents.interned.set(None);
        &mut contents.state
    }
}
