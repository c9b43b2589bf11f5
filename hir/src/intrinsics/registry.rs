//! Every library method that the compiler knows, one row each. [`super::row`] describes the columns.
//!
//! A section gives the owners, the receivers that its code accepts, and an example receiver. A row is
//! `Id [names] => [overloads], column: value;`. An overload has its arity or parameters, an example, and its code.

use super::numeric::{EQUAL, GREATER, GREATER_OR_EQUAL, LESS, LESS_OR_EQUAL, Rounding};
use super::regexp::scan_mode::{ADVANCES, RETURNS_TEXT, SEARCHES};
use super::row::{enumerator, helper, inline, leaf, mutating_helper, self_hosted, special};
use super::{BlockPolicy, Cleanup, Overload, Row, SelfHosted, SelfHostedRole, SpecialForm, ValueProfile};
use super::{
    array, enumerable, hash, kernel, math, numeric, random, range, records, regexp, return_receiver, set, string,
};
use crate::bytecode::YieldKind;
use crate::effects::{Effects, Heap};
use crate::helper::Helper;
use crate::host::WellKnown;
use crate::ir::{FloatUnary, IntOp};
use crate::object::Object;
use crate::types::Kinds;
use Intrinsic::*;

macro_rules! intrinsics {
    ($($owners:tt, $kinds:expr, $receiver:literal {
        $($id:ident $names:tt => $overloads:tt $(, $column:ident: $value:expr)*;)*
    })*) => {
        /// The id of a row.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each is named after its owner and method")]
        pub enum Intrinsic {
            $($($id,)*)*
        }

        impl Intrinsic {
            /// Every id, in the order of the rows.
            pub const ALL: &[Self] = &[$($(Self::$id,)*)*];

            /// Its row.
            pub fn row(self) -> &'static Row {
                static ROWS: [Row; Intrinsic::ALL.len()] = [$($(Row {
                    owners: &$owners,
                    names: &$names,
                    overloads: &$overloads,
                    $($column: $value,)*
                    ..Row { receiver_kinds: $kinds, example_receiver: $receiver, ..Row::DEFAULT }
                },)*)*];
                &ROWS[self as usize]
            }
        }
    };
}

/// The owners whose methods every object, or every module, has.
pub const UNIVERSAL_OWNERS: [&str; 4] = ["BasicObject#", "Kernel#", "Module#", "Class#"];

/// In [`Overload::assumes`].
const RECEIVER: Option<WellKnown> = None;
const INTEGER: Option<WellKnown> = Some(WellKnown::Integer);

const UNSHARES: Heap = Heap::FLAGS.union(Heap::BUFFER);
const READS_STRING: Effects = Effects::PURE.reading(Heap::STRING);
const COPIES_STRING: Effects = Effects::ALLOCATES.reading(Heap::STRING).writing(UNSHARES);

/// Examples.
const BLOCK: &str = " { |x| x }";
const PAIR_BLOCK: &str = " { |x, y| [y, x] }";
const CHAIN: &str = ".with_index { |x, index| [x, index] }";

/// A builtin that yields the elements of its receiver.
const fn iterate(name: &'static str) -> SelfHosted {
    SelfHosted::new(name, SelfHostedRole::Iterator, Some(YieldKind::Element))
}

/// `each` and its like, which only yield.
const fn each(yield_kind: YieldKind) -> Overload {
    self_hosted(0, BLOCK, SelfHosted::new("each", SelfHostedRole::Iterator, Some(yield_kind)))
}

/// A builtin that counts from its receiver with its arguments.
const fn count(name: &'static str) -> SelfHosted {
    SelfHosted::new(name, SelfHostedRole::Iterator, None).counting()
}

const fn iterate_copy(name: &'static str) -> SelfHosted {
    SelfHosted::new(name, SelfHostedRole::CopyIterator, None)
}

const fn through_each(name: &'static str) -> SelfHosted {
    SelfHosted::new(name, SelfHostedRole::EnumerableMethod, Some(YieldKind::Element))
}

const fn through_source(name: &'static str) -> SelfHosted {
    SelfHosted::new(name, SelfHostedRole::EnumeratorMethod, Some(YieldKind::Element))
}

const fn call_back(name: &'static str) -> SelfHosted {
    SelfHosted::new(name, SelfHostedRole::NonIterating, None)
}

const fn protect(name: &'static str, cleanup: Cleanup) -> SelfHosted {
    SelfHosted::new(name, SelfHostedRole::Protecting(cleanup), None)
}

/// A method of Comparable, which calls `<=>`.
const fn compare(arity: usize, example: &'static str, builtin: SelfHosted) -> Overload {
    self_hosted(arity, example, builtin).with_block(BlockPolicy::Absent)
}

intrinsics! {
    ["BasicObject#"], Kinds::ANY, "OBJECT" {
        BasicObjectInitialize ["initialize"] =>
            [inline(0, "=> Object.new.class", |g, _| Some(g.const_object(Object::NIL)))];
        BasicObjectNot ["!"] => [inline(0, "", kernel::emit_not)], ignores_class: true;
        BasicObjectNotEqual ["!="] => [inline(1, "(1)", kernel::emit_not_equal)];
        BasicObjectInstanceExec ["instance_exec"] => [
            special(0, "(1) { |x| @id + x }", SpecialForm::InstanceExec).with_any_arguments().with_block(BlockPolicy::Required),
        ];
        BasicObjectInstanceEval ["instance_eval"] =>
            [special(0, " { @id }", SpecialForm::InstanceEval).with_block(BlockPolicy::Required)];
        BasicObjectSend ["__send__"] => [], profile: Some(ValueProfile::MethodName);
    }

    // From Ruby 4.1 on, nil, true and false each define `==` with the same function.
    ["BasicObject#", "NilClass#", "TrueClass#", "FalseClass#"], Kinds::ANY, "OBJECT" {
        BasicObjectEqual ["==", "equal?"] => [inline(1, "(1)", kernel::emit_same)], ignores_class: true;
    }

    ["Kernel#"], Kinds::ANY, "OBJECT" {
        KernelIsNil ["nil?"] => [inline(0, "", |g, _| Some(g.const_object(Object::FALSE)))], ignores_class: true;
        KernelItself ["itself"] => [inline(0, "", return_receiver)];
        KernelEql ["eql?"] => [inline(1, "(1)", kernel::emit_same)];
        KernelCaseEqual ["==="] => [inline(1, "(1)", kernel::emit_same).assuming(&[(RECEIVER, BasicObjectEqual)])];
        KernelBlockGiven ["block_given?"] => [special(0, "=> block_given?", SpecialForm::BlockGiven)];
        KernelClass ["class"] => [inline(0, "", kernel::emit_class)];
        KernelDup ["dup"] =>
            [inline(0, "", kernel::emit_dup), inline(0, "=> OBJECT.dup", kernel::emit_object_dup)],
            example_receiver: "[1, 2]";
        KernelIvarGet ["instance_variable_get"] => [inline(1, "(:@id)", kernel::emit_ivar_get)];
        KernelIvarSet ["instance_variable_set"] => [inline(2, "(:@id, 1)", kernel::emit_ivar_set)];
        KernelHasIvar ["instance_variable_defined?"] => [inline(1, "(:@absent)", kernel::emit_has_ivar)];
        KernelIsFrozen ["frozen?"] => [inline(0, "", kernel::emit_is_frozen)];
        KernelInstanceOf ["instance_of?"] => [inline(1, "(Object)", kernel::emit_instance_of)];
        KernelIsA ["is_a?", "kind_of?"] => [inline(1, "(Comparable)", kernel::emit_is_a)];
        KernelPublicSend ["public_send"] =>
            [special(0, "(:size)", SpecialForm::PublicSend).with_any_arguments().with_block(BlockPolicy::Any)],
            profile: Some(ValueProfile::MethodName), example_receiver: "[1, 2]";
        KernelSend ["send"] => [], profile: Some(ValueProfile::MethodName);
        KernelHash ["hash"] => [];
        KernelInitializeDup ["initialize_dup"] => [];
        KernelInitializeCopy ["initialize_copy"] => [];
    }

    // Exception has copies of these.
    ["BasicObject#", "Exception#"], Kinds::ANY, "" {
        BasicObjectMethodMissing ["method_missing"] => [];
    }

    ["Kernel#", "Exception#"], Kinds::ANY, "OBJECT" {
        KernelRespondTo ["respond_to?"] =>
            [inline(1, "(:size)", kernel::emit_respond_to), inline(2, "(:puts, true)", kernel::emit_respond_to)];
        KernelRespondToMissing ["respond_to_missing?"] => [];
    }

    ["Kernel.", "Kernel#"], Kinds::ANY, "nil" {
        KernelCatch ["catch"] => [self_hosted(1, "=> catch(:done) { 1 }", protect("catch", Cleanup::ReleaseTag))];
        KernelThrow ["throw"] => [
            special(1, "=> catch(:done) { throw :done }", SpecialForm::Throw),
            special(2, "=> catch(:done) { throw :done, 1 }", SpecialForm::Throw),
        ];
        KernelRaise ["raise", "fail"] => [
            special(1, "=> (raise 'failed' rescue $!)", SpecialForm::Raise),
            special(2, "=> (raise IOError, 'failed' rescue $!)", SpecialForm::Raise),
        ];
    }

    ["Exception."], Kinds::ANY, "" {
        ExceptionNew ["exception"] => [];
    }

    ["Exception#"], Kinds::ANY, "" {
        ExceptionInitialize ["initialize"] => [];
        ExceptionItself ["exception"] => [];
        ExceptionBacktrace ["backtrace"] => [];
        ExceptionSetBacktrace ["set_backtrace"] => [];
    }

    ["Module#"], Kinds::ANY, "Comparable" {
        ModuleEqual ["=="] => [inline(1, "(Object)", kernel::emit_same)];
        ModuleCaseEqual ["==="] => [inline(1, "(1)", kernel::emit_module_case_equal)];
        ModuleName ["name"] =>
            [leaf(&[], "", Kinds::STRING.union(Kinds::NIL), Effects::ALLOCATES.reading(Heap::OTHER))];
    }

    ["NilClass#"], Kinds::ANY, "nil" {
        NilIsNil ["nil?"] => [inline(0, "", |g, _| Some(g.const_object(Object::TRUE)))];
    }

    ["NilClass#", "TrueClass#", "FalseClass#"], Kinds::ANY, "nil" {
        SpecialConstantCaseEqual ["==="] =>
            [inline(1, "(nil)", kernel::emit_same).assuming(&[(RECEIVER, BasicObjectEqual)])];
        SpecialConstantToS ["to_s"] => [leaf(&[], "", Kinds::STRING, Effects::PURE)];
    }

    ["Symbol#"], Kinds::ANY, ":name" {
        SymbolEqual ["==", "==="] => [inline(1, "(:name)", kernel::emit_same)];
        SymbolToSym ["to_sym"] => [inline(0, "", return_receiver)];
        SymbolToProc ["to_proc"] => [];
    }

    ["Proc#"], Kinds::ANY, "" {
        ProcCall ["call", "[]", "yield", "==="] => [], profile: Some(ValueProfile::ProcIseq);
    }

    ["Thread::Mutex#"], Kinds::ANY, "Mutex.new" {
        MutexSynchronize ["synchronize"] => [self_hosted(0, " { 1 }", protect("synchronize", Cleanup::Unlock))];
    }

    ["Monitor#"], Kinds::ANY, "Monitor.new" {
        MonitorSynchronize ["synchronize"] => [self_hosted(0, " { 1 }", protect("synchronize", Cleanup::Unlock))];
    }

    ["Method#"], Kinds::ANY, "Version.new(1).method(:number)" {
        MethodCall ["call", "[]", "==="] => [special(0, "()", SpecialForm::CallBound).with_any_arguments()];
    }

    ["Integer#"], Kinds::FIXNUM, "7" {
        IntegerAdd ["+"] => [inline(1, "(2)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Add))];
        IntegerSubtract ["-"] => [inline(1, "(2.5)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Sub))];
        IntegerMultiply ["*"] => [
            special(1, "=> r * 0x1234_5678_9abc_def1 % 1009", SpecialForm::ReducedProduct),
            inline(1, "(2)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Mul)),
        ];
        IntegerDivide ["/"] => [inline(1, "(-2)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Div))];
        IntegerModulo ["%", "modulo"] => [inline(1, "(-2)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Mod))];
        IntegerDiv ["div"] => [inline(1, "(2)", |g, c| numeric::emit_fixnum_op(g, c, IntOp::Div))];
        IntegerDivmod ["divmod"] => [inline(1, "(-2)", numeric::emit_divmod)];
        IntegerPower ["**"] => [inline(1, "(2)", numeric::emit_fixnum_square)];
        IntegerPow ["pow"] => [inline(1, "(2)", numeric::emit_fixnum_square)];
        IntegerAnd ["&"] => [inline(1, "(2)", |g, c| numeric::emit_fixnum_op(g, c, IntOp::And))];
        IntegerOr ["|"] => [inline(1, "(8)", |g, c| numeric::emit_fixnum_op(g, c, IntOp::Or))];
        IntegerXor ["^"] => [inline(1, "(2)", |g, c| numeric::emit_fixnum_op(g, c, IntOp::Xor))];
        IntegerShiftLeft ["<<"] => [inline(1, "(2)", |g, c| numeric::emit_fixnum_op(g, c, IntOp::Shl))];
        IntegerShiftRight [">>"] => [inline(1, "(2)", |g, c| numeric::emit_fixnum_op(g, c, IntOp::Shr))];
        IntegerBit ["[]"] => [inline(1, "(2)", numeric::emit_bit)];
        IntegerEqual ["==", "==="] => [inline(1, "(7)", |g, c| numeric::emit_comparison(g, c, EQUAL))];
        IntegerLess ["<"] => [inline(1, "(7)", |g, c| numeric::emit_comparison(g, c, LESS))];
        IntegerLessOrEqual ["<="] => [inline(1, "(7)", |g, c| numeric::emit_comparison(g, c, LESS_OR_EQUAL))];
        IntegerGreater [">"] => [inline(1, "(6.5)", |g, c| numeric::emit_comparison(g, c, GREATER))];
        IntegerGreaterOrEqual [">="] => [inline(1, "(8)", |g, c| numeric::emit_comparison(g, c, GREATER_OR_EQUAL))];
        IntegerCompare ["<=>"] => [inline(1, "(8)", numeric::emit_three_way_comparison)];
        IntegerSucc ["succ", "next"] => [inline(0, "", |g, c| numeric::emit_op_with_constant(g, c, IntOp::Add, 1))];
        IntegerPred ["pred"] => [inline(0, "", |g, c| numeric::emit_op_with_constant(g, c, IntOp::Sub, 1))];
        IntegerInvert ["~"] => [inline(0, "", |g, c| numeric::emit_op_with_constant(g, c, IntOp::Xor, -1))];
        IntegerNegate ["-@"] => [inline(0, "", numeric::emit_fixnum_negation)];
        IntegerAbs ["abs"] => [inline(0, "", numeric::emit_fixnum_abs)], example_receiver: "-7";
        IntegerBitLength ["bit_length"] => [inline(0, "", numeric::emit_bit_length)], example_receiver: "-8";
        IntegerToI ["to_i", "to_int", "ord"] => [inline(0, "", return_receiver)];
        IntegerFloor ["floor"] => [inline(0, "", return_receiver)];
        IntegerCeil ["ceil"] => [inline(0, "", return_receiver)];
        IntegerRound ["round"] => [inline(0, "", return_receiver)];
        IntegerTruncate ["truncate"] => [inline(0, "", return_receiver)];
        IntegerToS ["to_s"] => [helper(&[], "", Helper::FixnumToString)], returns: Kinds::STRING;
        IntegerToF ["to_f"] => [inline(0, "", numeric::emit_to_f)];
        IntegerIsZero ["zero?"] => [inline(0, "", |g, c| numeric::emit_comparison_with_zero(g, c, EQUAL))];
        IntegerIsEven ["even?"] => [inline(0, "", |g, c| numeric::emit_has_parity(g, c, 0))];
        IntegerIsOdd ["odd?"] => [inline(0, "", |g, c| numeric::emit_has_parity(g, c, 1))];
        // It is written in Ruby, and unlike the builtins would follow a redefinition of these.
        IntegerTimes ["times"] =>
            [enumerator(0, CHAIN, YieldKind::Element).assuming(&[(RECEIVER, IntegerLess), (RECEIVER, IntegerSucc)])];
        IntegerUpto ["upto"] => [self_hosted(1, "(9) { |x| x }", count("upto"))], written_in_ruby_since: Some("4.1");
        IntegerDownto ["downto"] => [self_hosted(1, "(5) { |x| x }", count("downto"))];
    }

    ["Numeric#"], Kinds::FIXNUM, "7" {
        NumericIsPositive ["positive?"] => [
            inline(0, "", |g, c| numeric::emit_comparison_with_zero(g, c, GREATER))
                .assuming(&[(RECEIVER, IntegerGreater)]),
        ];
        NumericIsNegative ["negative?"] => [
            inline(0, "", |g, c| numeric::emit_comparison_with_zero(g, c, LESS)).assuming(&[(RECEIVER, IntegerLess)]),
        ];
        // It tests whether its stride is zero or negative.
        NumericStep ["step"] => [
            self_hosted(2, "(20, 3) { |x| x }", count("step").guarded_by(enumerable::guard_stride))
                .assuming(&[(RECEIVER, IntegerEqual), (RECEIVER, IntegerLess)]),
        ];
    }

    ["Float#"], Kinds::FLOAT, "-2.5" {
        FloatAdd ["+"] => [inline(1, "(2)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Add))];
        FloatSubtract ["-"] => [inline(1, "(0.5)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Sub))];
        FloatMultiply ["*"] => [inline(1, "(0.5)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Mul))];
        FloatDivide ["/"] => [inline(1, "(0.5)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Div))];
        FloatModulo ["%", "modulo"] => [inline(1, "(2)", |g, c| numeric::emit_arithmetic(g, c, IntOp::Mod))];
        FloatPower ["**"] => [inline(1, "(3)", numeric::emit_float_power)];
        FloatEqual ["==", "==="] => [inline(1, "(-2.5)", |g, c| numeric::emit_comparison(g, c, EQUAL))];
        FloatLess ["<"] => [inline(1, "(-2.5)", |g, c| numeric::emit_comparison(g, c, LESS))];
        FloatLessOrEqual ["<="] => [inline(1, "(-2.5)", |g, c| numeric::emit_comparison(g, c, LESS_OR_EQUAL))];
        FloatGreater [">"] => [inline(1, "(-3)", |g, c| numeric::emit_comparison(g, c, GREATER))];
        FloatGreaterOrEqual [">="] => [inline(1, "(0)", |g, c| numeric::emit_comparison(g, c, GREATER_OR_EQUAL))];
        FloatCompare ["<=>"] => [inline(1, "(0.5)", numeric::emit_three_way_comparison)];
        FloatNegate ["-@"] => [inline(0, "", |g, c| numeric::emit_float_unary(g, c, FloatUnary::Neg))];
        FloatAbs ["abs"] => [inline(0, "", |g, c| numeric::emit_float_unary(g, c, FloatUnary::Abs))];
        FloatToF ["to_f"] => [inline(0, "", return_receiver)];
        FloatToI ["to_i", "to_int"] => [inline(0, "", |g, c| numeric::emit_round(g, c, Rounding::TowardZero))];
        FloatTruncate ["truncate"] => [inline(0, "", |g, c| numeric::emit_round(g, c, Rounding::TowardZero))];
        FloatFloor ["floor"] => [inline(0, "", |g, c| numeric::emit_round(g, c, Rounding::Down))];
        FloatCeil ["ceil"] => [inline(0, "", |g, c| numeric::emit_round(g, c, Rounding::Up))];
        FloatRound ["round"] => [inline(0, "", |g, c| numeric::emit_round(g, c, Rounding::HalfAwayFromZero))];
        FloatIsZero ["zero?"] => [inline(0, "", |g, c| numeric::emit_comparison_with_zero(g, c, EQUAL))];
        FloatIsPositive ["positive?"] => [inline(0, "", |g, c| numeric::emit_comparison_with_zero(g, c, GREATER))];
        FloatIsNegative ["negative?"] => [inline(0, "", |g, c| numeric::emit_comparison_with_zero(g, c, LESS))];
        FloatIsNan ["nan?"] => [inline(0, "", numeric::emit_is_nan)];
    }

    ["Comparable#"], Kinds::FIXNUM, "Version.new(2)" {
        ComparableLess ["<"] => [compare(1, "(Version.new(3))", call_back("less"))];
        ComparableLessOrEqual ["<="] => [compare(1, "(Version.new(2))", call_back("at_most"))];
        ComparableGreater [">"] => [compare(1, "(Version.new(3))", call_back("greater"))];
        ComparableGreaterOrEqual [">="] => [compare(1, "(Version.new(2))", call_back("at_least"))];
        ComparableBetween ["between?"] => [
            inline(2, "=> r.number.between?(1, 3)", numeric::emit_between).assuming(&[(RECEIVER, IntegerCompare)]),
            compare(2, "(r, Version.new(3))", call_back("between").guarded_by(enumerable::guard_limit_classes)),
        ];
        ComparableClamp ["clamp"] => [
            inline(2, "=> r.number.clamp(3, 4)", numeric::emit_clamp).assuming(&[(RECEIVER, IntegerCompare)]),
            compare(2, "(r, Version.new(3))", call_back("clamp").guarded_by(enumerable::guard_limit_classes)),
        ];
    }

    ["Math.", "Math#"], Kinds::ANY, "Math" {
        MathSqrt ["sqrt"] => [inline(1, "(2)", math::emit_sqrt)];
        MathSin ["sin"] => [inline(1, "(0.5)", |g, c| math::emit_function(g, c, Helper::Sin))];
        MathCos ["cos"] => [inline(1, "(0.5)", |g, c| math::emit_function(g, c, Helper::Cos))];
        MathTan ["tan"] => [inline(1, "(0.5)", |g, c| math::emit_function(g, c, Helper::Tan))];
        MathTanh ["tanh"] => [inline(1, "(0.5)", |g, c| math::emit_function(g, c, Helper::Tanh))];
        MathAtan ["atan"] => [inline(1, "(0.5)", |g, c| math::emit_function(g, c, Helper::Atan))];
        MathExp ["exp"] => [inline(1, "(0.5)", |g, c| math::emit_function(g, c, Helper::Exp))];
        MathHypot ["hypot"] => [inline(2, "(3, 4.5)", |g, c| math::emit_function(g, c, Helper::Hypot))];
        MathLog ["log"] => [inline(1, "(0.5)", |g, c| math::emit_logarithm(g, c, Helper::Log))], returns: Kinds::FLOAT;
        MathLog2 ["log2"] => [inline(1, "(0.5)", |g, c| math::emit_logarithm(g, c, Helper::Log2))];
        MathLog10 ["log10"] => [inline(1, "(0.5)", |g, c| math::emit_logarithm(g, c, Helper::Log10))];
        MathAtan2 ["atan2"] => [inline(2, "(1, 0.5)", math::emit_atan2)], returns: Kinds::FLOAT;
    }

    ["Random.", "Kernel.", "Kernel#"], Kinds::ANY, "Random" {
        DefaultRand ["rand"] => [inline(0, "", random::emit_default_rand), inline(1, "(9)", random::emit_default_rand)];
    }

    ["Random::Base#"], Kinds::ANY, "Random.new(1)" {
        RandomRand ["rand"] => [inline(0, "", random::emit_rand), inline(1, "(1..9)", random::emit_rand)];
    }

    ["Array."], Kinds::ANY, "Array" {
        ArrayNew ["new"] => [self_hosted(
            1,
            "=> Array.new(3) { |x| x }",
            SelfHosted::new("new_array", SelfHostedRole::ArrayConstructor, None)
                .counting()
                .guarded_by(array::guard_new_size),
        )];
    }

    ["Array#"], Kinds::ARRAY, "[3, 1, 2]" {
        ArraySize ["size", "length"] => [inline(0, "", array::emit_size)];
        ArrayIsEmpty ["empty?"] => [inline(0, "", array::emit_is_empty)];
        ArrayToAry ["to_ary", "deconstruct"] => [inline(0, "", return_receiver)];
        ArrayToA ["to_a"] => [inline(0, "", array::emit_to_a)];
        ArrayFirst ["first"] => [inline(0, "", |g, c| array::emit_entry_at(g, c, 0))];
        ArrayLast ["last"] => [inline(0, "", |g, c| array::emit_entry_at(g, c, -1))];
        ArrayGet ["[]"] => [inline(1, "(1)", array::emit_entry)], frameless_operator: Some((WellKnown::Array, None));
        ArraySlice ["slice"] => [inline(1, "(-1)", array::emit_entry)];
        ArrayAt ["at"] => [inline(1, "(5)", array::emit_entry)];
        ArrayFetch ["fetch"] => [inline(1, "(1)", array::emit_fetch)];
        ArraySet ["[]="] => [inline(2, "=> r[1] = 9", array::emit_store)],
            frameless_operator: Some((WellKnown::Array, INTEGER));
        ArrayAppend ["<<"] => [inline(1, "(4)", array::emit_push)], frameless_operator: Some((WellKnown::Array, None));
        ArrayPush ["push"] => [inline(1, "(4)", array::emit_push)];
        ArrayPop ["pop"] => [mutating_helper(Helper::ArrayPop)];
        ArrayShift ["shift"] => [mutating_helper(Helper::ArrayShift)];
        ArrayAdd ["+"] => [], frameless_operator: Some((WellKnown::Array, Some(WellKnown::Array)));
        ArrayInclude ["include?"] => [inline(1, "(2)", array::emit_include)];
        ArrayIndex ["index", "find_index"] => [
            inline(1, "(2)", |g, c| array::emit_search(g, c, Helper::ArrayTryIndex)),
            self_hosted(0, BLOCK, iterate("index")),
        ];
        ArrayCount ["count"] => [
            inline(0, "", array::emit_size),
            inline(1, "(2)", |g, c| array::emit_search(g, c, Helper::ArrayTryCount)),
            self_hosted(0, BLOCK, iterate("count")),
        ];
        ArrayEqual ["=="] => [inline(1, "([3, 1, 2])", array::emit_equal)];
        ArrayCompare ["<=>"] => [helper(&[Kinds::ARRAY], "([3, 2])", Helper::ArrayTryOrder)];
        ArraySort ["sort"] => [helper(&[], "", Helper::ArrayTrySortedCopy)], returns: Kinds::ARRAY;
        ArraySortInPlace ["sort!"] => [inline(0, "", array::emit_sort_in_place)];
        ArrayZip ["zip"] => [helper(&[Kinds::ARRAY], "([4, 5])", Helper::ArrayZip)];
        ArrayFlatten ["flatten"] => [helper(&[], "", Helper::ArrayTryFlatten)], example_receiver: "[[3], [1, [2]]]";
        ArraySum ["sum"] => [helper(&[], "", Helper::ArrayTrySum), self_hosted(0, BLOCK, iterate("sum"))];
        ArrayJoin ["join"] => [
            inline(0, "", |g, c| string::emit_with_separator(g, c, Helper::ArrayTryJoin)),
            inline(1, "('-')", |g, c| string::emit_with_separator(g, c, Helper::ArrayTryJoin)),
        ], returns: Kinds::STRING, example_receiver: "%w[a b]";
        ArrayAny ["any?"] => [helper(&[], "", Helper::ArrayAnyTruthy), self_hosted(0, BLOCK, iterate("any"))];
        ArrayCompact ["compact"] =>
            [leaf(&[], "", Kinds::ARRAY, Effects::ALLOCATES.reading(Heap::all()).writing(UNSHARES))];
        ArrayReverse ["reverse"] => [leaf(&[], "", Kinds::ARRAY, Effects::ALLOCATES.reading(Heap::all()))];
        ArrayEach ["each"] => [each(YieldKind::Element), enumerator(0, CHAIN, YieldKind::Element)];
        ArrayEachIndex ["each_index"] => [each(YieldKind::Index), enumerator(0, CHAIN, YieldKind::Index)],
            written_in_ruby_since: Some("4.1");
        ArrayReverseEach ["reverse_each"] => [self_hosted(0, BLOCK, iterate("reverse_each"))];
        ArrayMap ["map", "collect"] =>
            [self_hosted(0, BLOCK, iterate("map")), enumerator(0, CHAIN, YieldKind::Element)];
        ArrayMapInPlace ["map!", "collect!"] =>
            [self_hosted(0, BLOCK, iterate("map_in_place").guarded_by(array::guard_unfrozen))];
        ArrayToH ["to_h"] => [self_hosted(0, " { |x| [x, 0] }", iterate("to_h_by_position"))];
        ArraySelect ["select", "filter"] => [self_hosted(0, BLOCK, iterate("select_again"))];
        ArrayReject ["reject"] => [self_hosted(0, BLOCK, iterate("reject"))];
        ArrayAll ["all?"] => [self_hosted(0, BLOCK, iterate("all"))];
        ArrayNone ["none?"] => [self_hosted(0, BLOCK, iterate("none"))];
        ArrayFind ["find", "detect"] => [self_hosted(0, BLOCK, iterate("find"))];
        ArrayHash ["hash"] => [];
        ArrayEql ["eql?"] => [];
        ArrayInitialize ["initialize"] => [];
        ArrayInitializeCopy ["initialize_copy"] => [];
    }

    ["Hash#"], Kinds::HASH, "{a: 1, b: 2}" {
        HashSize ["size", "length"] => [inline(0, "", hash::emit_size)];
        HashIsEmpty ["empty?"] => [inline(0, "", hash::emit_is_empty)];
        HashGet ["[]"] => [
            inline(1, "=> {a: r}[:a]", hash::find_known_value),
            inline(1, "(:b)", hash::emit_get_or_default).assuming(&[(RECEIVER, HashDefault)]),
            inline(1, "=> LENIENT_HASH[:a]", hash::return_present_value),
        ], frameless_operator: Some((WellKnown::Hash, None));
        HashSet ["[]="] => [inline(2, "=> r[:c] = 3", hash::emit_store)],
            frameless_operator: Some((WellKnown::Hash, None));
        HashStore ["store"] => [inline(2, "(:c, 3)", hash::emit_store)];
        HashHasKey ["key?", "has_key?", "include?", "member?"] => [inline(1, "(:b)", hash::emit_has_key)];
        HashFetch ["fetch"] => [
            inline(1, "(:b)", hash::emit_fetch),
            inline(2, "(:c, 3)", hash::emit_fetch),
            special(1, "(:c) { |x| x }", SpecialForm::FetchWithBlock(call_back("fetch_absent")))
                .with_block(BlockPolicy::Required),
        ];
        HashKeys ["keys"] => [leaf(&[], "", Kinds::ARRAY, Effects::ALLOCATES.reading(Heap::HASH))];
        HashValues ["values"] => [leaf(&[], "", Kinds::ARRAY, Effects::ALLOCATES.reading(Heap::HASH))];
        HashEach ["each", "each_pair"] => [each(YieldKind::Element), enumerator(0, CHAIN, YieldKind::Element)];
        HashEachKey ["each_key"] => [each(YieldKind::Key), enumerator(0, CHAIN, YieldKind::Key)];
        HashEachValue ["each_value"] => [each(YieldKind::Value), enumerator(0, CHAIN, YieldKind::Value)];
        HashAny ["any?"] => [self_hosted(0, PAIR_BLOCK, iterate("any"))];
        HashTransformValues ["transform_values"] => [self_hosted(0, BLOCK, iterate_copy("transform_values"))];
        HashSelect ["select", "filter"] =>
            [self_hosted(0, PAIR_BLOCK, iterate_copy("select_pairs").guarded_by(hash::guard_primitive_keys))];
        HashReject ["reject"] =>
            [self_hosted(0, PAIR_BLOCK, iterate_copy("reject_pairs").guarded_by(hash::guard_primitive_keys))];
        HashDefault ["default"] => [];
        HashInitializeCopy ["initialize_copy"] => [];
    }

    ["Set#"], Kinds::OTHER, "Set[1, 2]" {
        SetSize ["size"] => [inline(0, "", set::emit_size)];
        SetIsEmpty ["empty?"] => [inline(0, "", set::emit_is_empty)];
        SetInclude ["include?"] => [inline(1, "(2)", set::emit_include)];
        SetAdd ["add"] => [inline(1, "(3)", set::emit_add)];
        SetAddIfAbsent ["add?"] => [inline(1, "(2)", set::emit_add_if_absent)];
        SetEach ["each"] => [each(YieldKind::Element), enumerator(0, CHAIN, YieldKind::Element)];
    }

    ["Range#"], Kinds::STRUCT, "(1..4)" {
        RangeBegin ["begin"] => [inline(0, "", |g, c| range::emit_member(g, c, 0))];
        RangeEnd ["end"] => [inline(0, "", |g, c| range::emit_member(g, c, 1))];
        RangeToA ["to_a"] => [inline(0, "", range::emit_to_a).assuming(&[(RECEIVER, RangeEach)])],
            returns: Kinds::ARRAY;
        RangeCover ["cover?"] => [inline(1, "(4)", range::emit_cover).assuming(&[(INTEGER, IntegerCompare)])];
        RangeInclude ["include?", "member?"] =>
            [inline(1, "(5)", range::emit_cover).assuming(&[(INTEGER, IntegerCompare)])];
        RangeCaseEqual ["==="] => [inline(1, "(0)", range::emit_cover).assuming(&[(INTEGER, IntegerCompare)])];
        RangeEach ["each"] => [self_hosted(0, BLOCK, count("each_in_range"))];
        RangeReverseEach ["reverse_each"] => [self_hosted(0, BLOCK, iterate("reverse_each"))];
        // It tests whether its stride is zero.
        RangeStep ["step"] => [
            self_hosted(1, "(2) { |x| x }", count("step_in_range").guarded_by(enumerable::guard_range_stride))
                .assuming(&[(INTEGER, IntegerEqual)]),
        ];
    }

    ["Enumerable#"], Kinds::ANY, "(1..4)" {
        EnumerableEachWithIndex ["each_with_index"] => [
            self_hosted(0, PAIR_BLOCK, through_each("each_with_index")),
            enumerator(0, ".map { |x, index| x * index }", YieldKind::Indexed),
        ], example_receiver: "[3, 1, 2]";
        EnumerableEachCons ["each_cons"] => [
            self_hosted(
                1,
                "(2) { |x| x }",
                SelfHosted::new("each", SelfHostedRole::EnumerableMethod, Some(YieldKind::Window)),
            ),
            enumerator(1, "(2).map { |x| x }", YieldKind::Window),
        ], example_receiver: "[3, 1, 2]";
        EnumerableEachWithObject ["each_with_object"] =>
            [self_hosted(1, "([]) { |x, list| list << x }", through_each("each_with_object"))];
        EnumerableMap ["map", "collect"] => [self_hosted(0, BLOCK, through_each("map"))];
        EnumerableFlatMap ["flat_map", "collect_concat"] => [self_hosted(0, PAIR_BLOCK, through_each("flat_map"))];
        EnumerableFilterMap ["filter_map"] => [self_hosted(0, BLOCK, through_each("filter_map"))];
        EnumerableSelect ["select", "filter", "find_all"] => [self_hosted(0, BLOCK, through_each("select"))];
        EnumerableReject ["reject"] => [self_hosted(0, BLOCK, through_each("reject"))];
        EnumerablePartition ["partition"] => [self_hosted(0, BLOCK, through_each("partition"))];
        EnumerableGroupBy ["group_by"] => [self_hosted(0, BLOCK, through_each("group_by"))];
        EnumerableToH ["to_h"] => [self_hosted(0, " { |x| [x, 0] }", through_each("to_h"))];
        EnumerableCount ["count"] => [self_hosted(0, BLOCK, through_each("count"))], example_receiver: "Set[1, 2]";
        EnumerableAny ["any?"] => [self_hosted(0, BLOCK, through_each("any"))];
        EnumerableAll ["all?"] => [self_hosted(0, BLOCK, through_each("all"))];
        EnumerableNone ["none?"] => [self_hosted(0, BLOCK, through_each("none"))];
        EnumerableFind ["find", "detect"] => [self_hosted(0, BLOCK, through_each("find"))];
        EnumerableInject ["inject", "reduce"] => [
            self_hosted(0, PAIR_BLOCK, through_each("inject")),
            self_hosted(1, "(0) { |x, y| [x, y] }", through_each("inject_from")),
        ];
        EnumerableSum ["sum"] => [self_hosted(0, BLOCK, through_each("sum"))], example_receiver: "Set[1, 2]";
        EnumerableMinBy ["min_by"] => [self_hosted(0, BLOCK, through_each("min_by"))];
        EnumerableMaxBy ["max_by"] => [self_hosted(0, BLOCK, through_each("max_by"))];
        EnumerableToA ["to_a"] => [];
    }

    ["Enumerator#"], Kinds::ANY, "[3, 1, 2]" {
        EnumeratorEachWithIndex ["each_with_index"] =>
            [self_hosted(0, "=> r.each.each_with_index { |x, y| x }", through_source("each_with_index"))];
        EnumeratorWithIndex ["with_index"] => [
            self_hosted(
                0,
                "=> r.map.with_index { |x, y| y }",
                through_source("each_with_index").after_map("map_with_index"),
            ),
            self_hosted(
                1,
                "=> r.map.with_index(1) { |x, y| y }",
                through_source("each_with_index_from").after_map("map_with_index_from").counting(),
            ),
        ];
        EnumeratorWithObject ["with_object", "each_with_object"] =>
            [self_hosted(1, "=> r.each.with_object([]) { |x, y| y << x }", through_source("each_with_object"))];
        EnumeratorEach ["each"] => [];
    }

    ["Struct#"], Kinds::STRUCT, "Pair.new(1, 2)" {
        StructInitialize ["initialize"] =>
            [inline(0, "=> Pair.new(left: 1)", records::emit_struct_initialize).with_any_arguments()];
        StructEqual ["=="] => [inline(1, "(Pair.new(1, 2))", records::emit_equal)];
        StructToA ["to_a", "values", "deconstruct"] => [inline(0, "", records::emit_to_a)];
        StructDeconstructKeys ["deconstruct_keys"] => [inline(1, "([:right])", records::emit_deconstruct_keys)];
        StructHash ["hash"] => [];
        StructEql ["eql?"] => [];
    }

    // Each Data class has a `new` of its own, which the host reports under this name.
    ["Data."], Kinds::ANY, "Point" {
        DataNew ["new"] => [inline(0, "=> Point.new(1, 2)", records::emit_data_new).with_any_arguments()];
    }

    ["Data#"], Kinds::STRUCT, "Point.new(1, 2)" {
        DataEqual ["=="] => [inline(1, "(Point.new(1, 2))", records::emit_equal)];
        DataDeconstruct ["deconstruct"] => [inline(0, "", records::emit_to_a)];
        DataDeconstructKeys ["deconstruct_keys"] => [inline(1, "([:y])", records::emit_deconstruct_keys)];
        DataInitialize ["initialize"] => [];
        DataHash ["hash"] => [];
        DataEql ["eql?"] => [];
    }

    ["String#"], Kinds::STRING, "+'a b'" {
        StringBytesize ["bytesize"] => [inline(0, "", string::emit_bytesize)];
        StringIsEmpty ["empty?"] => [inline(0, "", string::emit_is_empty)];
        StringToS ["to_s", "to_str"] => [inline(0, "", string::emit_to_s)];
        StringGetbyte ["getbyte"] => [inline(1, "(1)", string::emit_getbyte)];
        StringSetbyte ["setbyte"] => [inline(2, "(1, 45)", string::emit_setbyte)];
        StringEqual ["==", "==="] => [inline(1, "('a b')", string::emit_equal)];
        StringEql ["eql?"] => [inline(1, "('a')", string::emit_equal)];
        StringAppend ["<<"] => [inline(1, "('cd')", string::emit_append)],
            frameless_operator: Some((WellKnown::String, None));
        StringGet ["[]", "slice"] => [inline(1, "(2)", string::emit_character)], profile: Some(ValueProfile::Encoding);
        StringAdd ["+"] => [inline(1, "('c')", string::emit_add)];
        StringOrd ["ord"] => [inline(0, "", string::emit_ord)];
        StringChars ["chars"] => [helper(&[], "", Helper::StringCharacters)];
        StringSplit ["split"] => [
            inline(0, "", |g, c| string::emit_with_separator(g, c, Helper::StringTrySplit)),
            inline(1, "('b')", |g, c| string::emit_with_separator(g, c, Helper::StringTrySplit)),
        ];
        StringSize ["size", "length"] => [leaf(&[], "", Kinds::FIXNUM, READS_STRING)];
        StringIsAsciiOnly ["ascii_only?"] => [helper(&[], "", Helper::StringIsAscii)];
        StringIsValidEncoding ["valid_encoding?"] => [helper(&[], "", Helper::StringIsValid)];
        StringEncoding ["encoding"] => [leaf(&[], "", Kinds::OTHER, READS_STRING)];
        StringHash ["hash"] => [leaf(&[], ".class", Kinds::FIXNUM, READS_STRING)];
        StringCompare ["<=>"] => [leaf(&[Kinds::STRING], "('b')", Kinds::FIXNUM, READS_STRING)];
        StringB ["b"] => [leaf(&[], "", Kinds::STRING, COPIES_STRING)];
        StringUnfreeze ["+@"] => [leaf(&[], "", Kinds::STRING, COPIES_STRING)];
        StringEachByte ["each_byte"] => [each(YieldKind::Element), enumerator(0, CHAIN, YieldKind::Element)];
        StringEachChar ["each_char"] => [each(YieldKind::Character), enumerator(0, CHAIN, YieldKind::Character)],
            profile: Some(ValueProfile::Encoding);
        StringSucc ["succ"] => [], frameless_operator: Some((WellKnown::String, None));
        StringMatchOperator ["=~"] => [special(1, "(/a /)", SpecialForm::UnobservedMatch(regexp::emit_string_find))],
            frameless_operator: Some((WellKnown::String, Some(WellKnown::Regexp)));
        StringTest ["match?"] => [inline(1, "(/a /)", regexp::emit_string_test)];
        StringMatch ["match"] => [];
        StringScan ["scan"] => [];
        StringSub ["sub"] => [], returns: Kinds::STRING;
        StringSubInPlace ["sub!"] => [];
        StringGsub ["gsub"] => [];
        StringGsubInPlace ["gsub!"] => [];
        StringRepeat ["*"] => [], returns: Kinds::STRING;
        StringDowncase ["downcase"] => [], returns: Kinds::STRING;
        StringUpcase ["upcase"] => [], returns: Kinds::STRING;
        StringStrip ["strip"] => [], returns: Kinds::STRING;
        StringToF ["to_f"] => [], returns: Kinds::FLOAT;
    }

    // The host has functions of its own for these, and for the methods of String that take a Regexp.
    ["Regexp."], Kinds::ANY, "" {
        RegexpUnion ["union"] => [];
        RegexpLastMatch ["last_match"] => [];
    }

    ["Regexp#"], Kinds::ANY, "/(a) /" {
        RegexpTest ["match?"] => [inline(1, "('a b')", regexp::emit_regexp_test)], returns: Kinds::BOOLEAN;
        RegexpCaseEqual ["==="] => [special(1, "('a b')", SpecialForm::UnobservedMatch(regexp::emit_regexp_test))],
            returns: Kinds::BOOLEAN;
        RegexpMatch ["match"] => [];
        RegexpInitialize ["initialize"] => [];
        RegexpMatchOperator ["=~"] => [special(1, "('a b')", SpecialForm::UnobservedMatch(regexp::emit_regexp_find))],
            frameless_operator: Some((WellKnown::Regexp, None));
    }

    ["MatchData#"], Kinds::ANY, "/(a) /.match('a b')" {
        MatchGet ["[]"] => [inline(1, "(1)", regexp::emit_get_group)];
    }

    ["StringScanner#"], Kinds::ANY, "StringScanner.new('ab')" {
        ScannerScan ["scan"] => [inline(1, "(/a/)", regexp::emit_scan::<{ ADVANCES | RETURNS_TEXT }>)];
        ScannerSkip ["skip"] => [inline(1, "('a')", regexp::emit_scan::<ADVANCES>)];
        ScannerMatch ["match?"] => [inline(1, "('b')", regexp::emit_scan::<0>)];
        ScannerCheck ["check"] => [inline(1, "(/a/)", regexp::emit_scan::<RETURNS_TEXT>)];
        ScannerScanUntil ["scan_until"] => [
            inline(1, "(/b/)", regexp::emit_scan::<{ SEARCHES | ADVANCES | RETURNS_TEXT }>),
        ];
        ScannerSkipUntil ["skip_until"] => [inline(1, "(/b/)", regexp::emit_scan::<{ SEARCHES | ADVANCES }>)];
        ScannerExist ["exist?"] => [inline(1, "(/b/)", regexp::emit_scan::<SEARCHES>)];
        ScannerCheckUntil ["check_until"] => [inline(1, "(/b/)", regexp::emit_scan::<{ SEARCHES | RETURNS_TEXT }>)];
    }

    ["Thread."], Kinds::ANY, "Thread" {
        ThreadCurrent ["current"] => [leaf(&[], ".class", Kinds::OTHER, Effects::PURE)];
    }

    ["Thread#"], Kinds::ANY, "Thread.current" {
        ThreadGet ["[]"] => [leaf(&[Kinds::STATIC_SYMBOL], "(:name)", Kinds::ANY, Effects::PURE.reading(Heap::OTHER))];
    }
}
