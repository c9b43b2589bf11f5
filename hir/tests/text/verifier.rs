//! The verifier rejects each kind of malformed function, and says why.

use tancho_hir::ir::{parse, verify};

const PROLOGUE: &str = "frame0 = Root m\nb0():\nv0:any = Receiver\nv1:#int = Bits v0\nv2:#bool = Truthy v0\n";

/// `lines` follow [`PROLOGUE`], and ` / ` separates them.
#[track_caller]
fn assert_rejected(lines: &str, expected_error: &str) {
    let function = parse(&[PROLOGUE, &lines.replace(" / ", "\n")].concat()).unwrap();
    assert_eq!(verify(&function), Err(expected_error.into()));
}

#[test]
fn an_operand_with_the_wrong_representation() {
    assert_rejected("v12:#int = IntAdd v0, v1", "v12: IntAdd expects (#int, #int), got (any, #int)");
    assert_rejected("v3:array = NewArray(Array) v0, v1", "v3: NewArray(Array) expects (any...), got (any, #int)");
    assert_rejected("Store(Shape) v0, #0.5", "b0: Store(Shape) expects (any|#int, any|#int), got (any, #float)");
}

#[test]
fn the_wrong_number_of_operands() {
    assert_rejected("v3:#int = IntAdd v1", "v3: IntAdd expects (#int, #int), got (#int)");
    assert_rejected("v3:#bool = Not v2, v2", "v3: Not expects (#bool), got (#bool, #bool)");
    assert_rejected(
        "CheckInvalidation(frame0, 1, _) v0, v0",
        "b0: CheckInvalidation(frame0, 1, _) expects (any|#int?), got (any, any)",
    );
}

#[test]
fn a_result_with_the_wrong_representation() {
    assert_rejected("v3:any = IntAdd v1, v1", "v3: IntAdd returns #int, not any");
}

#[test]
fn a_missing_frame_state() {
    assert_rejected("Guard(Type) v2", "b0: Guard(Type) needs a frame state");
    assert_rejected("v3:any = CallRuby(m) #0, v0", "v3: CallRuby(m) needs a frame state");
}

#[test]
fn a_use_that_its_definition_does_not_dominate() {
    assert_rejected("v3:#bool = Not v4 / v4:#bool = Not v2", "v3: Not uses v4, whose definition does not dominate it");
    assert_rejected(
        "Branch v2, b1, b2 / b1(): / v3:fixnum = BoxInt #1 / Return v3 / b2(): / Return v3",
        "b2: `Return v3` uses v3, whose definition does not dominate it",
    );
}

#[test]
fn a_frame_state_whose_deferred_value_lacks_an_operand() {
    assert_rejected(
        "Branch v2, b1, b2 / b1(): / v3:#int = Bits v0 / v4:fixnum = BoxInt v3 / Return v4 / \
         b2(): / Poll {frame0@0 v4 [] []}",
        "b2: Poll uses v3, whose definition does not dominate it",
    );
}

#[test]
fn a_second_definition() {
    assert_rejected("Jump b1() / b1(): / v1:#int = Bits v0", "v1: defined in b0 and again in b1");
}

#[test]
fn a_terminator_with_the_wrong_operands() {
    assert_rejected("Return v1", "b0: `Return v1` expects (any), got (#int)");
    assert_rejected("Branch v0, b1, b2", "b0: `Branch v0, b1, b2` expects (#bool), got (any)");
    assert_rejected("Jump b1(v0) / b1(v3:#int):", "b0: `Jump b1(v0)` expects (#int), got (any)");
}

#[test]
fn a_branch_to_a_join() {
    assert_rejected(
        "Branch v2, b1, b2 / b1(): / Jump b2()",
        "b0: `Branch v2, b1, b2` leads to b2, which has parameters or another predecessor",
    );
}

#[test]
fn an_irreducible_loop() {
    assert_rejected(
        "Branch v2, b1, b2 / b1(): / Jump b3() / b2(): / Jump b4() / b3(): / Jump b4() / b4(): / Jump b3()",
        "b3: `Jump b4()` closes a loop that has two entries",
    );
}
