//! The text form of what random functions lack, and the GC roots that derive from the same rows.

use tancho_hir::Object;
use tancho_hir::ir::{Function, parse, verify};

const SAMPLE: &str = r#"frame0 = Root `block in Object#m` locals=1
frame1 = Block callee depth=1 env=4
flags = enters_loop inlines_handlers compacting
b0():
  v0:any = Receiver
  v1:fixnum[-3..] = LoadSlot(-3)
  PatchPoint Method(Array#[])
  PatchPoint Constant(LIMIT)
  PatchPoint Operator(3, 64)
  PatchPoint NoSingletons(Stable)
  PatchPoint Allocator(Allocated)
  PatchPoint NoEscape(uncaptured)
  v2:#bool = HasClass(#<Class:#<Foo>>, object) v0
  v3:#bool = HasClassNow((anonymous), string) v0
  v4:nil|string<Stable> = Select(any) v2, "a, b; c", nil
  v5:struct<Pair> = NewObject(Pair struct Embedded shape=7 flags=9 bytes=40 members=2 frozen) :left, #0x7f0000000000
  v6:array<Array> = NewArray(Array) `v1`, `1e300`, `:a b`, 1.5, -2, undef
  v7:any = Load(Overflowed(2, @name)) #SlotAddress(-1)
  Store(Embedded(1, 16)) v5, v7
  v8:#float = Call(Pow) #NaN, #-0.0
  v9:any = Call(rb_ary_plus, allocates reads=all writes=flags|buffer|0x20000) v6, #Context
  v10:any = CallC(Kernel#p variadic, 1, 2) #BlockHandler(0), v0, v9 {frame0@2 v0 [_] [] block=literal}
  CheckInvalidation(frame0, 1, 6) v10
  v11:any = CallRuby(target kind=BlockMethod frameless) #PrevEp(0), v0 {frame1@0 v0 [] [v1] specval=#0 in frame0@4 v0 [v1] []}
  LeaveFrame(1) in frame1
  SaveBlock(0, saved)
  v12:#int = Bits v11
  Switch v12, -1: b1, 3: b2, b3
b1(): cold
  Exit(Unreached) {frame0@8 v0 [true] [false]}
b2():
  Unreachable
b3():
  Return `a\`b`
"#;

#[test]
fn printing_reverses_parsing() {
    let function = parse(SAMPLE).unwrap();
    assert_eq!(verify(&function), Ok(()));
    similar_asserts::assert_eq!(function.to_string(), SAMPLE);
}

#[test]
fn every_named_heap_object_is_a_gc_root_but_a_function_address_is_not() {
    let function = parse(SAMPLE).unwrap();
    let roots = function.gc_roots();
    let unrooted = function.names.objects.iter().filter(|(object, _)| object.is_heap() && !roots.contains(object));
    assert_eq!(unrooted.map(|(_, name)| name).collect::<Vec<_>>(), ["rb_ary_plus"]);
}

#[test]
fn an_address_that_is_only_compared_is_not_a_gc_root() {
    let function = parse("b0():\n v0:#bool = IntEqual #0x7f0000001000, #Context\n Return 0x7f0000002000").unwrap();
    assert_eq!(function.gc_roots(), [Object(0x7f00_0000_2000)]);
}

#[test]
fn a_patch_point_outside_every_block_is_not_a_gc_root() {
    let mut function = parse("b0():\n PatchPoint Method(Object#m)\n Return nil").unwrap();
    assert_eq!(function.gc_roots().len(), 1);
    function.blocks[Function::ENTRY].insts.clear();
    assert_eq!(function.gc_roots(), []);
}

#[test]
fn a_syntax_error_has_its_line_and_column() {
    let error = parse("b0():\n  v1:#int = IntAdd v0 v0").unwrap_err();
    assert_eq!(error, "line 2, column 23: syntax error in `v1:#int = IntAdd v0 v0`");
}
