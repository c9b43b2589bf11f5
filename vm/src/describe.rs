//! Names objects for dumps and reports, without running any Ruby.

use tancho_cruby::*;
use tancho_hir::Object;

fn describe_module(module: Object) -> String {
    match rb_mod_name(module) {
        _ if module.is_singleton_class() => format!("#<Class:{}>", describe_object(rb_class_attached_object(module))),
        Object::NIL => "(anonymous)".into(),
        name => name.text(),
    }
}

/// `Integer#+` or `Math.sqrt`.
pub fn describe_method(entry: MethodEntry) -> String {
    if entry.is_negative() {
        return format!("(missing)#{}", rb_id2str(entry.called_name()).text());
    }
    let (owner, name) = (entry.owner(), rb_id2str(entry.original_name()).text());
    match owner.is_singleton_class() {
        true => format!("{}.{name}", describe_object(rb_class_attached_object(owner))),
        false => format!("{}#{name}", describe_module(owner)),
    }
}

pub fn describe_object(object: Object) -> String {
    match object.heap_type() {
        _ if object.is_static_symbol() => format!(":{}", rb_sym2str(object).text().escape_debug()),
        0 => format!("{object:?}"),
        T_CLASS | T_MODULE => describe_module(object),
        T_STRING => format!("{:?}", object.text().chars().take(40).collect::<String>()),
        T_FLOAT => format!("{:?}", rb_num2dbl(object)),
        T_IMEMO if object.is_imemo(imemo::ISEQ) => rb_iseq_label(Iseq::cast(object)).text(),
        T_IMEMO if object.is_imemo(imemo::METHOD_ENTRY) => describe_method(MethodEntry::cast(object)),
        _ if object.heap_type() == T_IMEMO || !object.class().is_heap() => "(internal)".into(),
        _ => format!("#<{}>", describe_module(rb_obj_class(object))),
    }
}
