//! What the front end makes of calls, given their profiles.

use crate::hir;
use insta::assert_snapshot;

#[test]
fn one_plus_a_constant_folds_to_three_behind_patch_points() {
    assert_snapshot!(hir("def m; put 1; const TWO; send + Integer Integer; leave", &[]), @"
    v:any = Receiver
    PatchPoint NoEscape(m)
    CheckEntry
    PatchPoint Constant(TWO)
    PatchPoint Method(Integer#+)
    Return 3
    ");
}

#[test]
fn fixnum_addition_is_guarded_and_checked_for_overflow() {
    let source = "def m a; get a; put 1; send + Integer Integer; leave";
    assert_snapshot!(hir(source, &["Guard", "Add", "Call"]), @"
    Guard(Type) v
    v:#int = IntAdd v, #1
    Guard(Overflow) v
    ");
}

#[test]
fn floats_are_boxed_once_at_the_end() {
    let source = "def m a; get a; get a; send * Float Float; put 0.5; send + Float Float; leave";
    assert_snapshot!(hir(source, &["= Float", "= Box"]), @"
    v:#float = FloatMul v, v
    v:#float = FloatAdd v, #0.5
    v:float = BoxFloat v
    ");
}

#[test]
fn an_instance_variable_is_one_load() {
    assert_snapshot!(hir("def m; ivar @x; leave", &["@x", "Call"]), @"v:any = Load(Embedded(0, @x)) v");
}

#[test]
fn a_small_method_is_inlined() {
    let source = "def m; self; send five Object; leave
                  def five; put 5; leave";
    assert_snapshot!(hir(source, &["five", "Call", "Return"]), @"
    frame1 = Method five depth=1 env=4
    PatchPoint Method(Object#five)
    PatchPoint NoEscape(five)
    Return 5
    ");
}

#[test]
fn each_receiver_class_gets_its_own_direct_call() {
    assert_snapshot!(hir("def m a; get a; send display Array/String; leave", &["Call"]), @"
    v:any = CallC(Array#display variadic, 1, 1) #0, v
    v:any = CallC(String#display variadic, 1, 1) #0, v
    ");
}

#[test]
fn an_unknown_method_is_left_to_the_vm() {
    assert_snapshot!(hir("def m; self; send missing Object; leave", &["Call"]), @"v:any = Call(Send) #Context, #0, #0");
}
