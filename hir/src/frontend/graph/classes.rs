//! Speculates on the class of a value, and on the methods of a class.

use crate::frontend::graph::{AbstractState, Graph};
use crate::helper::Helper;
use crate::host::{Assumption, Method, MethodBody, ProfiledType, Stability, Visibility, WellKnown};
use crate::intrinsics::{Conversion, Intrinsic};
use crate::ir::{ExitReason, Op, Value};
use crate::object::{Id, Object};
use crate::types::Kinds;

/// The classes whose instances are identified by their kind alone.
const CLASSES_BY_KIND: [(Kinds, WellKnown); 7] = [
    (Kinds::FIXNUM, WellKnown::Integer),
    (Kinds::BIGNUM, WellKnown::Integer),
    (Kinds::FLOAT, WellKnown::Float),
    (Kinds::SYMBOL, WellKnown::Symbol),
    (Kinds::NIL, WellKnown::NilClass),
    (Kinds::TRUE, WellKnown::TrueClass),
    (Kinds::FALSE, WellKnown::FalseClass),
];

/// A class that a value may have.
#[derive(Clone, Copy, PartialEq)]
pub struct ClassCandidate {
    pub class: Object,
    pub kinds: Kinds,
}

impl ClassCandidate {
    pub const UNKNOWN: Self = Self { class: Object::FALSE, kinds: Kinds::ANY };
}

impl From<ProfiledType> for ClassCandidate {
    fn from(observed: ProfiledType) -> Self {
        let by_kind = CLASSES_BY_KIND.iter().map(|(kinds, _)| *kinds).find(|kinds| kinds.contains(observed.kind));
        Self { class: observed.class, kinds: by_kind.unwrap_or(observed.kind) }
    }
}

impl Graph<'_> {
    /// The class that `value` is known to have, under assumptions that this adds.
    pub fn known_class(&mut self, value: Value) -> Option<ClassCandidate> {
        let ty = self.type_of(value);
        if let Some((kinds, class)) = CLASSES_BY_KIND.iter().find(|(kinds, _)| ty.is(*kinds)) {
            return Some(ClassCandidate { class: self.well_known(*class), kinds: *kinds });
        }
        let class = match self.function.as_object(value) {
            Some(object) => self.host.observe(object).class,
            None => ty.class.filter(|_| ty.is(Kinds::HEAP))?,
        };
        match Some(class).filter(|class| class.is_heap()).map(|class| self.host.class_stability(class))? {
            Stability::Stable => self.assume(Assumption::NoSingletons(class)),
            Stability::Singleton(_) => {}
            Stability::Volatile => return None,
        }
        Some(ClassCandidate { class, kinds: ty.kinds })
    }

    /// The classes to test `value` for, likeliest first. The profile has it at `operand`.
    pub fn list_candidates(&mut self, value: Value, operand: usize) -> Vec<ClassCandidate> {
        if let Some(known) = self.known_class(value) {
            return vec![known];
        }
        if let Some(object) = self.function.as_object(value) {
            return Some(self.host.observe(object).into())
                .filter(|it: &ClassCandidate| it.class.is_heap())
                .into_iter()
                .collect();
        }
        let ty = self.type_of(value);
        let mut candidates = Vec::new();
        for candidate in self.site.profile.at(operand).map(ClassCandidate::from) {
            if candidate.class.is_heap() && ty.may_be(candidate.kinds) && !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
        candidates
    }

    /// The kinds that `value` is known to have, narrowed to those that the profile has at `operand`.
    pub fn predict_kinds(&self, value: Value, operand: usize) -> Kinds {
        let known = self.type_of(value);
        let observed = self.site.profile.at(operand).map(|observed| observed.kind).collect::<Kinds>() & known.kinds;
        if observed.is_empty() { known.kinds } else { observed }
    }

    /// Continues where `value` has the class of `candidate`, and returns the states where it does not. If `is_last`,
    /// there are none: the test is a guard. `value` may be replaced by a constant.
    pub(in crate::frontend) fn narrow_to_class(
        &mut self,
        value: &mut Value,
        candidate: ClassCandidate,
        is_last: bool,
    ) -> Vec<AbstractState> {
        let mut others = Vec::new();
        if self.known_class(*value).is_some_and(|known| known.class == candidate.class) {
            return others;
        }
        let mut emit_test = |graph: &mut Self, test: Value| match is_last {
            true => graph.guard_or_fallback(test, ExitReason::Type),
            false => others.push(graph.fork(test)),
        };
        let ClassCandidate { class, kinds } = candidate;
        if CLASSES_BY_KIND.iter().any(|(layout, _)| *layout == kinds) {
            let test = self.emit_has_kind(*value, kinds);
            emit_test(self, test);
            return others;
        }
        let class_test = match self.host.class_stability(class) {
            Stability::Singleton(object) => {
                let test = self.emit_is_object(*value, object);
                emit_test(self, test);
                let constant = self.const_object(object);
                self.state.substitute(std::mem::replace(value, constant), constant);
                return others;
            }
            Stability::Stable => {
                self.assume(Assumption::NoSingletons(class));
                Op::HasClass(class, kinds)
            }
            Stability::Volatile => Op::HasClassNow(class, kinds),
        };
        for test in [Op::HasKind(Kinds::HEAP), class_test] {
            let test = self.emit(test, &[*value]);
            emit_test(self, test);
        }
        others
    }

    /// Whether `value` is an instance of `module`.
    pub fn emit_kind_of(&mut self, value: Value, module: Object) -> Value {
        if let Some(known) = self.known_class(value).and_then(|it| self.host.is_kind_of(it.class, module)) {
            return self.constant(Op::Bool(known));
        }
        let module = self.const_object(module);
        let result = self.emit_helper(Helper::KindOf, &[value, module]);
        self.emit(Op::TRUTHY, &[result])
    }

    /// Relies on `class` keeping the allocator that it has or inherits.
    pub fn assume_allocator(&mut self, class: Object) {
        let host = self.host;
        for ancestor in std::iter::successors(Some(class), |class| host.superclass(*class)) {
            self.assume(Assumption::Allocator(ancestor));
        }
    }

    /// Guards that `value` has the class of `candidate`. Returns `value`, or a constant for it.
    pub fn guard_class(&mut self, mut value: Value, candidate: ClassCandidate) -> Value {
        self.narrow_to_class(&mut value, candidate, true);
        value
    }

    /// Where `value` has the class of `candidate`, finishes the instruction by replacing `operand_count` operands with
    /// `result`.
    pub fn return_if_class(
        &mut self,
        mut value: Value,
        candidate: ClassCandidate,
        operand_count: usize,
        result: Value,
    ) {
        let others = self.narrow_to_class(&mut value, candidate, false);
        self.return_value(operand_count, result);
        self.join(others);
    }

    /// The method that `class` has under `name`, if it is public and in the registry. The code then relies on it.
    pub fn assume_public_intrinsic(&mut self, class: Object, name: Id) -> Option<Method> {
        let method = self.host.find_method(class, name)?;
        (method.intrinsic().is_some() && method.visibility == Visibility::Public).then(|| {
            self.assume(Assumption::Method(method.found));
            method
        })
    }

    /// The method that `class` has under the name of `expected`, if it is that builtin. The code then relies on it.
    pub fn assume_method(&mut self, class: Object, expected: Intrinsic) -> Option<Method> {
        let method = self.host.find_method(class, self.host.intern(expected.name()))?;
        (method.intrinsic() == Some(expected) && !matches!(method.body, MethodBody::Other)).then(|| {
            self.assume(Assumption::Method(method.found));
            method
        })
    }

    /// Whether [`Self::assume_method`] succeeds.
    pub fn assume_builtin(&mut self, class: Object, expected: Intrinsic) -> bool {
        self.assume_method(class, expected).is_some()
    }

    /// The same for a well-known `class`.
    pub fn assume_builtin_of(&mut self, class: WellKnown, expected: Intrinsic) -> bool {
        self.assume_builtin(self.well_known(class), expected)
    }

    /// Whether `value` is known to be no Array and to have no `to_ary`, under assumptions that this adds.
    pub fn never_converts_to_array(&mut self, value: Value) -> bool {
        let known = self.known_class(value).filter(|it| !it.kinds.intersects(Kinds::ARRAY));
        known.is_some_and(|known| self.lacks_conversion(known.class, Conversion::Array))
    }

    /// Whether the implicit `conversion` of an instance of `class` finds no method, without running any Ruby.
    pub fn lacks_conversion(&mut self, class: Object, conversion: Conversion) -> bool {
        let name = self.host.intern(Conversion::NAMES[conversion as usize]);
        let Some(method) = self.host.find_method(class, name) else { return false };
        self.assume(Assumption::Method(method.found));
        matches!(method.body, MethodBody::Missing) && self.has_builtin_hooks(class)
    }

    /// Whether the methods that `rb_check_funcall` consults for an instance of `class` are builtin.
    pub fn has_builtin_hooks(&mut self, class: Object) -> bool {
        Conversion::HOOKS.into_iter().all(|hook| self.assume_builtin(class, hook))
    }
}
