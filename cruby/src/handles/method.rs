//! Method entries, call sites and the VM's call caches.

use crate::raw::{handles, imemo_conversions, read, slice};
use crate::*;
use tancho_hir::{Id, Object};

handles! {
    /// A callable method entry: a method as found for some class.
    MethodEntry: Int;
    /// A call site: its callinfo, and the cache of what it last called.
    CallData: CallData;
    /// What a call site passes. It is usually packed into the word itself.
    CallInfo;
    /// The VM's way of making some calls to one method of one class.
    CallCache;
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct MethodDefinition(pub u64);

imemo_conversions!(MethodEntry = imemo::METHOD_ENTRY);

impl MethodEntry {
    /// One of [`visibility`].
    #[inline]
    pub fn visibility(self) -> u64 {
        (self.object().flags() >> method_flag::VISIBILITY_SHIFT) & 3
    }

    /// Whether it was defined while the VM started.
    #[inline]
    pub fn is_basic(self) -> bool {
        // Refining a method changes its entry in place, and leaves the flag.
        self.object().flags() & method_flag::BASIC != 0 && self.method_type() != method_type::REFINED
    }

    /// Whether a lookup could now find another entry.
    #[inline]
    pub fn is_invalidated(self) -> bool {
        self.object().flags() & method_flag::INVALIDATED != 0
    }

    /// Whether it is public.
    #[inline]
    pub fn is_public(self) -> bool {
        self.visibility() == visibility::PUBLIC
    }

    /// Whether it stands for a failed lookup. An entry that `undef` made does not, and may have been aliased.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.definition().0 == 0
    }

    /// One of [`method_type`].
    #[inline]
    pub fn method_type(self) -> u32 {
        if self.is_negative() { method_type::UNDEFINED } else { self.definition().type_bits() & method_flag::TYPE_MASK }
    }

    /// Whether it exists, and is the same from wherever it is called.
    #[inline]
    pub fn is_ordinary(self) -> bool {
        use method_type::*;
        matches!(self.method_type(), RUBY | C | WRITER | READER | BLOCK | OPTIMIZED)
    }

    /// The entry that its frames hold, which for an alias is that of the aliased method.
    pub fn resolve_alias(self) -> Self {
        if self.method_type() == method_type::ALIAS { rb_aliased_callable_method_entry(self) } else { self }
    }

    /// Whether it is a builtin with a second iseq, for simple calls that pass only its required arguments.
    #[inline]
    pub fn has_overload(self) -> bool {
        !self.is_negative() && self.definition().type_bits() & method_flag::HAS_OVERLOAD != 0
    }

    /// The entry that `call` runs.
    #[inline]
    pub fn select_overload(self, call: CallInfo) -> Self {
        if self.has_overload() { rb_check_overloaded_cme(self, call) } else { self }
    }

    /// Whether it is the optimized method of `optimized_type`.
    #[inline]
    pub fn is_optimized(self, optimized_type: i32) -> bool {
        self.method_type() == method_type::OPTIMIZED && rb_get_cme_def_body_optimized_type(self) == optimized_type
    }

    /// Whether it is a cfunc that can be called with `argc` arguments.
    #[inline]
    pub fn is_c_method_for(self, argc: usize) -> bool {
        self.method_type() == method_type::C
            && usize::try_from(self.definition().c_arity()).ok().is_none_or(|arity| arity == argc)
    }

    /// The name that it was defined with.
    #[inline]
    pub fn original_name(self) -> Id {
        rb_get_def_original_id(self.definition())
    }

    /// Its iseq, if it was defined with `def`.
    #[inline]
    pub fn iseq(self) -> Option<Iseq> {
        (self.method_type() == method_type::RUBY).then(|| self.definition().iseq())
    }

    /// The address of its cref, if it was defined with `def`.
    #[inline]
    pub fn cref(self) -> Option<u64> {
        self.iseq().map(|_| self.definition().cref())
    }

    /// Its block, if it is a bmethod that is written in Ruby.
    #[inline]
    pub fn block(self) -> Option<CapturedBlock> {
        let is_bmethod = self.method_type() == method_type::BLOCK;
        CapturedBlock::in_proc(is_bmethod.then(|| rb_get_def_bmethod_proc(self.definition()))?)
    }

    /// The iseq of a `def` or of a bmethod.
    #[inline]
    pub fn ruby_iseq(self) -> Option<Iseq> {
        self.iseq().or_else(|| self.block().map(CapturedBlock::code))
    }

    /// The address and arity of its function, if it is a cfunc.
    pub fn c_function(self) -> Option<(u64, i32)> {
        let cfunc = (self.method_type() == method_type::C).then(|| rb_get_cme_def_body_cfunc(self))?;
        Some((rb_get_mct_func(cfunc), rb_get_mct_argc(cfunc)))
    }

    /// Whether it is a cfunc whose function is at `address`.
    #[inline]
    pub fn has_c_function(self, address: u64) -> bool {
        self.method_type() == method_type::C && self.definition().c_function() == address
    }

    /// The C function that does its work, if that takes no arguments.
    pub fn find_native_function(self) -> Option<NativeFunction> {
        let find_builtin = || {
            let invocation = self.iseq()?.body().instructions().find(|it| it.opcode.name.contains("invokebuiltin"))?;
            let function = invocation.operands().builtin_function(0);
            (function.argc() == 0).then(|| NativeFunction { address: function.address(), takes_context: true })
        };
        let cfunc = self.c_function().filter(|(_, arity)| *arity == 0);
        cfunc.map(|(address, _)| NativeFunction { address, takes_context: false }).or_else(find_builtin)
    }

    pub(crate) fn unary_c_function(self) -> Option<extern "C" fn(Object, Object) -> Object> {
        let (address, _) = self.c_function().filter(|(_, arity)| *arity == 1)?;
        // SAFETY: this is the signature of a cfunc of arity 1.
        Some(unsafe { std::mem::transmute::<u64, extern "C" fn(Object, Object) -> Object>(address) })
    }

    /// Has a cfunc of arity 1 and its aliases call `replacement`. Returns false unless its function was at `expected`.
    pub fn replace_c_function(self, expected: u64, replacement: extern "C" fn(Object, Object) -> Object) -> bool {
        let is_expected = self.has_c_function(expected);
        if is_expected {
            self.definition().set_c_function(replacement as usize as u64);
        }
        is_expected
    }

    /// The class in which its `super` looks, unless it belongs to a refinement.
    #[inline]
    pub fn class_for_super(self) -> Option<Object> {
        let is_refinement = self.owner().heap_type() == T_MODULE && rb_obj_class(self.owner()) == rb_cRefinement;
        let superclass = (!is_refinement).then(|| rb_class_get_superclass(rb_RCLASS_ORIGIN(self.defined_class())))?;
        superclass.is_heap().then_some(superclass)
    }

    /// A new entry with the same names and owner, whose definition is `iseq` in `cref` and is never freed.
    pub fn copy_with_iseq(self, iseq: Iseq, cref: Object) -> Self {
        // SAFETY: this is the size of a definition.
        let mut words: [u64; METHOD_DEFINITION_WORDS] = unsafe { read(self.definition().0, 0) };
        // The type shares a word with the reference count. CRuby 4.0 ignores the word for the body.
        words[..4].copy_from_slice(&[u64::from(method_type::RUBY) | 1 << 32, iseq.0, cref.0, iseq.body().0]);
        let definition = MethodDefinition(Box::leak(Box::new(words)).as_mut_ptr() as u64);
        rb_method_entry_create(self.called_name(), self.owner(), visibility::PUBLIC as _, definition)
    }

    /// Whether it is `Class#new`, under whatever name.
    #[inline]
    pub fn is_class_new(self) -> bool {
        self.has_c_function(rb_class_new_instance_pass_kw as *const () as u64)
    }
}

/// The function of a cfunc or of a builtin, with no parameter but its receiver.
#[derive(Clone, Copy)]
pub struct NativeFunction {
    address: u64,
    takes_context: bool,
}

impl NativeFunction {
    /// Calls it with no frame.
    #[inline]
    pub fn call(self, context: Context, receiver: Object) -> Object {
        // SAFETY: in the C convention, a function ignores the arguments after its own.
        let function = unsafe { std::mem::transmute::<u64, extern "C" fn(u64, Object) -> Object>(self.address) };
        function(if self.takes_context { context.0 } else { receiver.0 }, receiver)
    }
}

impl CallData {
    /// Runs `action` with a call site for `info` that no bytecode has.
    #[inline(always)]
    pub fn with_temporary<T>(info: CallInfo, action: impl FnOnce(Self) -> T) -> T {
        let mut words = [info.0, get_empty_call_cache().0];
        action(Self(words.as_mut_ptr() as u64))
    }
}

impl CallInfo {
    /// The null pointer.
    pub const NONE: Self = Self(0);

    /// A callinfo that needs no memory. Returns `None` if it has keywords, or a part does not fit.
    #[inline]
    pub fn pack(name: Id, flags: u32, argc: usize) -> Option<Self> {
        let encode = |(shift, width, _): CallInfoField, value: u64| (value >> width == 0).then_some(value << shift);
        let word = encode(CALL_INFO_NAME, name.0)?
            | encode(CALL_INFO_FLAGS, flags.into())?
            | encode(CALL_INFO_ARGC, argc as u64)?;
        (flags & call_flag::KEYWORDS == 0).then_some(Self(word | 1))
    }

    #[inline]
    fn read_field<T: Copy + Into<u64>>(self, (shift, width, offset): CallInfoField) -> u64 {
        match self.0 & 1 {
            // SAFETY: a callinfo that is not packed is on the heap.
            0 => unsafe { read::<T>(self.0, offset) }.into(),
            _ => (self.0 >> shift) & ((1 << width) - 1),
        }
    }

    /// The number of arguments, without `&block`.
    #[inline]
    pub fn argc(self) -> usize {
        self.read_field::<u32>(CALL_INFO_ARGC) as usize
    }

    /// Its [`call_flag`]s.
    #[inline]
    pub fn flags(self) -> u32 {
        self.read_field::<u32>(CALL_INFO_FLAGS) as u32
    }

    /// The name of the method.
    #[inline]
    pub fn name(self) -> Id {
        Id(self.read_field::<u64>(CALL_INFO_NAME))
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub fn has(self, flags: u32) -> bool {
        self.flags() & flags != 0
    }

    /// The number of operands above the receiver.
    #[inline]
    pub fn operand_count(self) -> usize {
        self.argc() + usize::from(self.has(call_flag::BLOCK_ARGUMENT))
    }

    /// The names of its keyword arguments.
    pub fn list_keywords(self) -> Vec<Object> {
        let list = if self.has(call_flag::KEYWORDS) { rb_vm_ci_kwarg(self.0) } else { return Vec::new() };
        // SAFETY: the list is a 32-bit length, padding, and then the Symbols.
        unsafe { slice(list + 8, read::<u32>(list, 0) as usize) }.to_vec()
    }
}

impl CallCache {
    /// The inverse of [`Self::object`].
    #[inline]
    pub fn cast(object: Object) -> Self {
        Self(object.0)
    }

    /// The word by which the GC refers to it.
    #[inline]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    /// Whether it is valid for receivers of `class`.
    #[inline]
    pub fn is_valid_for(self, class: Object) -> bool {
        self.class() == class && !self.method().is_invalidated()
    }

    /// Runs its handler on the operands of the top frame. Returns undef if that has pushed a frame to run.
    #[inline(always)]
    pub fn call(self, context: Context, data: CallData, receiver: Object, block_handler: BlockHandler) -> Object {
        let (argc, has_keyword_splat) = (data.info().argc() as i32, data.info().has(call_flag::KEYWORD_SPLAT));
        let mut calling = Calling {
            data,
            cache: self,
            block_handler,
            receiver,
            argc,
            has_keyword_splat,
            heap_arguments: Object::FALSE,
        };
        self.handler()(context, context.frame(), &mut calling)
    }
}
