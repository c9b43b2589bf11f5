//! Struct and Data.

use super::Intrinsic;
use super::array::assume_builtin_equality;
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::AllocationTemplate;
use crate::ir::{Field, Value};
use crate::object::Object;

/// The layout of the receiver of `call`, if that embeds its members.
fn find_template(graph: &Graph, call: &Call) -> Option<AllocationTemplate> {
    call.class.class.is_heap().then(|| graph.host.instance_template(call.class.class))?
}

pub fn emit_equal(graph: &mut Graph, call: &Call) -> Option<Value> {
    find_template(graph, call)?;
    assume_builtin_equality(graph)
        .then(|| graph.emit_try_helper(Helper::TryEqualParts, &[call.receiver, call.argument(0)]))
}

pub fn emit_to_a(graph: &mut Graph, call: &Call) -> Option<Value> {
    let indices = 0..find_template(graph, call)?.members;
    let members: Vec<_> = indices.map(|index| graph.emit_load(Field::Member(index), call.receiver)).collect();
    Some(graph.new_array(&members))
}

pub fn emit_deconstruct_keys(graph: &mut Graph, call: &Call) -> Option<Value> {
    let names = graph.host.members(find_template(graph, call)?.class);
    let keys = graph.known_elements(call.argument(0)).filter(|keys| keys.len() <= names.len())?;
    let find_index =
        |key: &Value| names.iter().position(|name| name.is_static_symbol() && Some(*name) == graph.as_object(*key));
    let indices: Vec<_> = keys.iter().map(find_index).collect::<Option<_>>()?;
    let pairs: Vec<_> = indices
        .into_iter()
        .map(|index| (names[index], graph.emit_load(Field::Member(index as u16), call.receiver)))
        .collect();
    Some(graph.new_symbol_hash(&pairs))
}

/// `initialize` on a virtual Struct, given its members in order or by name.
pub fn emit_struct_initialize(graph: &mut Graph, call: &Call) -> Option<Value> {
    let template = graph.known_template(call.receiver).filter(|template| !template.shape.frozen)?;
    let (arguments, nil) = (&call.arguments, graph.const_object(Object::NIL));
    let mut members = match arguments.as_positional() {
        Some(positional @ [_, ..]) if graph.host.takes_members(template.class, false) => positional.to_vec(),
        None if arguments.are_all_keywords() && graph.host.takes_members(template.class, true) => {
            let names = graph.host.members(template.class);
            let are_members = arguments.keywords.iter().all(|(key, _)| names.contains(key));
            are_members.then(|| names.iter().map(|name| arguments.keyword(*name).unwrap_or(nil)).collect())?
        }
        _ => return None,
    };
    if members.len() > template.members.into() || members.contains(&call.receiver) {
        return None;
    }
    members.resize(template.members.into(), nil);
    graph.reallocate(call.receiver, template, &members);
    Some(nil)
}

/// `new` on a Data class that has no `initialize` of its own, given each member once.
pub fn emit_data_new(graph: &mut Graph, call: &Call) -> Option<Value> {
    let class = graph.as_object(call.receiver)?;
    let (names, arguments) = (graph.host.members(class), &call.arguments);
    let members = match arguments.as_positional() {
        Some(positional) => positional.to_vec(),
        None if arguments.are_all_keywords() && arguments.keywords.len() == names.len() => {
            names.iter().map(|name| arguments.keyword(*name)).collect::<Option<_>>()?
        }
        None => return None,
    };
    let template = graph.host.frozen_instance_template(class).filter(|_| members.len() == names.len())?;
    graph.assume_allocator(class);
    graph.assume_builtin(class, Intrinsic::DataInitialize).then(|| graph.new_object(template, &members))
}
