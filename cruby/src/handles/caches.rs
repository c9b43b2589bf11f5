//! The storage behind constants, class variables, global variables and `once`.

use crate::raw::{handles, read};
use crate::*;
use tancho_hir::host::{ClassVariable, Constant};
use tancho_hir::{Id, Object};

handles! {
    /// The inline cache of a constant path.
    ConstantCache: Int;
    /// The inline cache of a class variable access.
    ClassVariableCache;
    /// The operand of `once`.
    OnceStorage;
    /// The name of a global variable. It is never freed, but `alias` can point it at another variable.
    GlobalEntry: Int;
    /// A global variable that has no hooks. Globals are roots, so a store needs no write barrier.
    GlobalVariable;
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct ConstantCacheEntry(pub u64);

impl ConstantCache {
    /// What the last lookup found.
    pub fn get(self) -> Option<Constant> {
        let entry = self.entry();
        (entry.0 != 0).then(|| Constant {
            value: entry.value(),
            names: self.list_names(),
            cref: Some(entry.cref()).filter(|cref| *cref != 0),
            cache_entry: Object(entry.0),
        })
    }
}

impl ClassVariableCache {
    /// What the last lookup found, if that is still valid.
    pub fn get(self) -> Option<ClassVariable> {
        let entry = Some(self.entry()).filter(|entry| *entry != 0)?;
        // SAFETY: the second offset is only read if the entry is not of the shorter layout, or is stale.
        let mut tails = CLASS_VARIABLE_ENTRY_TAILS.iter().map(|offset| unsafe { read::<[u64; 3]>(entry, *offset) });
        let is_current = |[version, cref, _]: &[u64; 3]| *version == get_class_variable_version() && cref > version;
        let [version, cref, holder] = tails.find(is_current)?;
        Some(ClassVariable { holder: Object(holder), cref, version_address: ruby_vm_global_cvar_state(), version })
    }
}

impl OnceStorage {
    /// The value, once it has been computed.
    pub fn get(self) -> Option<Object> {
        (self.running_thread() == ONCE_DONE).then(|| self.stored_value())
    }
}

impl GlobalEntry {
    /// The entry of `name`, if its variable exists and has no hooks.
    pub fn find_unhooked(name: Id) -> Option<Self> {
        let mut address = 0;
        let exists = rb_id_table_lookup(get_global_table(), name, &mut address) != 0;
        Some(Self(address)).filter(|entry| exists && entry.unhooked_variable().is_some())
    }

    /// Its variable, unless that has a getter, a setter or a trace.
    #[inline]
    pub fn unhooked_variable(self) -> Option<GlobalVariable> {
        let variable = self.variable();
        let hooks = [variable.getter(), variable.setter(), variable.traces()];
        (hooks == [rb_gvar_val_getter(), rb_gvar_val_setter(), 0]).then_some(variable)
    }
}
