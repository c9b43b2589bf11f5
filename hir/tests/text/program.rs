//! Random structured programs over a fixed set of variables. `generator` translates them to HIR text.

use proptest::prelude::*;
use proptest::sample::select;
use tancho_hir::ir::{Compare, FloatOp, IntOp};
use tancho_hir::object::{FIXNUM_MAX, FIXNUM_MIN};

/// An index into [`VARIABLE_TYPES`].
pub type Variable = usize;

/// What each variable always holds, as HIR spells it. All but the last are in frame states.
pub const VARIABLE_TYPES: [&str; 9] =
    ["fixnum", "fixnum", "float", "float", "object", "object", "array", "any", "#int"];
pub const ARRAY: Variable = 6;
pub const ANY: Variable = 7;
pub const RAW_INT: Variable = 8;

#[derive(Clone, Copy, Debug)]
pub enum IntOperand {
    Constant(i64),
    Variable(Variable),
}

#[derive(Clone, Copy, Debug)]
pub enum FloatOperand {
    Constant(f64),
    Variable(Variable),
    Converted(IntOperand),
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Int(Compare, IntOperand, IntOperand),
    Float(Compare, FloatOperand, FloatOperand),
    Same(Variable, Variable),
    Truthy,
}

/// A field of an object variable, or an element of the Array variable.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    Field(Variable, usize),
    Element(IntOperand),
}

/// A statement that assigns has its destination first. It leaves that unchanged if the value has another type.
#[derive(Clone, Debug)]
pub enum Statement {
    Int(Variable, IntOp, IntOperand, IntOperand),
    Float(Variable, FloatOp, FloatOperand, FloatOperand),
    Copy(Variable, Variable),
    Test(Condition),
    NewObject(Variable, [Variable; 2]),
    NewArray([Variable; 2]),
    Load(Variable, Location),
    Store(Location, Variable),
    Guard(Condition),
    /// An exit that is never taken, but whose frames are compared.
    Checkpoint,
    Call,
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// Runs the body up to three times.
    Loop(IntOperand, Vec<Statement>),
    /// Runs the body in an inlined frame.
    Inline(Vec<Statement>),
}

#[derive(Clone, Debug)]
pub struct Program {
    pub body: Vec<Statement>,
    /// A bit for each variable that frame states hold. They hold nil for the others.
    pub live_variables: u8,
    pub result: Variable,
}

/// Mostly small, so that guards pass, and otherwise anywhere or at the limits.
pub fn fixnum() -> impl Strategy<Value = i64> {
    let limits = select(&[FIXNUM_MIN, FIXNUM_MIN + 1, 1 << 31, FIXNUM_MAX - 1, FIXNUM_MAX][..]);
    prop_oneof![12 => -3..=9_i64, 1 => FIXNUM_MIN..=FIXNUM_MAX, 1 => limits]
}

fn int_variable() -> impl Strategy<Value = Variable> {
    select(&[0, 1, RAW_INT][..])
}

fn int_operand() -> impl Strategy<Value = IntOperand> {
    prop_oneof![1 => fixnum().prop_map(IntOperand::Constant), 2 => int_variable().prop_map(IntOperand::Variable)]
}

/// The constants include Floats that are not flonums, which have an identity.
fn float_operand() -> impl Strategy<Value = FloatOperand> {
    let constant = select(&[0.0, -0.0, 0.5, -3.0, 1e300, f64::INFINITY][..]).prop_map(FloatOperand::Constant);
    let (variable, converted) = ((2..4_usize).prop_map(FloatOperand::Variable), int_operand());
    prop_oneof![2 => constant, 3 => variable, 1 => converted.prop_map(FloatOperand::Converted)]
}

fn condition() -> impl Strategy<Value = Condition> {
    let compare = || select(&[Compare::Equal, Compare::Less, Compare::LessOrEqual][..]);
    prop_oneof![
        5 => (compare(), int_operand(), int_operand()).prop_map(|(op, left, right)| Condition::Int(op, left, right)),
        1 => (compare(), float_operand(), float_operand())
            .prop_map(|(op, left, right)| Condition::Float(op, left, right)),
        1 => (0..=ANY, 0..=ANY).prop_map(|(left, right)| Condition::Same(left, right)),
        1 => Just(Condition::Truthy),
    ]
}

fn location() -> impl Strategy<Value = Location> {
    prop_oneof![
        4 => (4..6_usize, 0..2_usize).prop_map(|(object, index)| Location::Field(object, index)),
        2 => (0..2_i64).prop_map(|index| Location::Element(IntOperand::Constant(index))),
        1 => int_operand().prop_map(Location::Element),
    ]
}

fn simple_statement() -> impl Strategy<Value = Statement> {
    use IntOp::*;
    let int_op = select(&[Add, Sub, Mul, Div, Mod, And, Or, Xor, Shl, Shr][..]);
    let float_op = select(&[FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div][..]);
    prop_oneof![
        6 => (int_variable(), int_op, int_operand(), int_operand())
            .prop_map(|(to, op, left, right)| Statement::Int(to, op, left, right)),
        4 => (2..4_usize, float_op, float_operand(), float_operand())
            .prop_map(|(to, op, left, right)| Statement::Float(to, op, left, right)),
        4 => (0..=ANY, 0..=ANY).prop_map(|(to, from)| Statement::Copy(to, from)),
        1 => condition().prop_map(Statement::Test),
        3 => (4..6_usize, [0..=ANY, 0..=ANY]).prop_map(|(to, fields)| Statement::NewObject(to, fields)),
        2 => [0..=ANY, 0..=ANY].prop_map(Statement::NewArray),
        4 => (0..=ANY, location()).prop_map(|(to, from)| Statement::Load(to, from)),
        3 => (location(), 0..=ANY).prop_map(|(to, from)| Statement::Store(to, from)),
        1 => condition().prop_map(Statement::Guard),
        4 => Just(Statement::Checkpoint),
        2 => Just(Statement::Call),
    ]
}

pub fn program() -> impl Strategy<Value = Program> {
    let statement = simple_statement().prop_recursive(3, 12, 3, |inner| {
        let body = || prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![
            3 => (condition(), body(), body()).prop_map(|(test, then, otherwise)| Statement::If(test, then, otherwise)),
            2 => (int_operand(), body()).prop_map(|(count, body)| Statement::Loop(count, body)),
            1 => body().prop_map(Statement::Inline),
        ]
    });
    let body = prop::collection::vec(prop_oneof![2 => simple_statement(), 1 => statement], 1..10);
    let live_variables = prop_oneof![Just(u8::MAX), any::<u8>()];
    (body, live_variables, 0..=ANY).prop_map(|(body, live_variables, result)| Program { body, live_variables, result })
}
