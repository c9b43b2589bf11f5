//! `Tancho::Native`: the functions behind the Ruby API in `lib/tancho.rb`, which has checked their arguments.

use crate::overrides::onigmo::OnigmoPattern;
use crate::state::{self, SHARED};
use crate::{attach, decode};
use std::sync::OnceLock;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_runtime::options::Mode;
use tancho_runtime::stats::{Event, Stats};
use tancho_runtime::{Format, Options};

/// Called by `require`.
#[expect(unsafe_code, reason = "`require` looks the function up by name")]
#[unsafe(no_mangle)]
pub extern "C" fn Init_tancho() {
    let native = define_module(rb_define_module(c"Tancho".as_ptr()), c"Native");
    let functions: [(_, *const (), _); 10] = [
        (c"mode", get_mode as _, 0),
        (c"stats?", is_stats_enabled as _, 0),
        (c"unsupported_reason", get_unsupported_reason as _, 1),
        (c"unknown_instructions", list_unknown_instructions as _, 0),
        (c"attach", attach as _, 4),
        (c"running?", is_running as _, 0),
        (c"counters", list_counters as _, 0),
        (c"events", list_events as _, 1),
        (c"reset_stats", reset_stats as _, 0),
        (c"dump", dump as _, 2),
    ];
    functions
        .into_iter()
        .for_each(|(name, function, arity)| rb_define_singleton_method(native, name.as_ptr(), function, arity));
}

fn get_options() -> &'static Options {
    static OPTIONS: OnceLock<Options> = OnceLock::new();
    OPTIONS.get_or_init(|| {
        let (mut options, warnings) = Options::from_env(|name| std::env::var_os(name));
        warnings.iter().for_each(|warning| tancho_runtime::warn(warning));
        let default_directory = options.dump.contains(&Format::Html).then(|| "tancho-dump".into());
        // The program may change its working directory.
        options.dump_dir =
            options.dump_dir.or(default_directory).map(|path| std::path::absolute(&path).unwrap_or(path));
        options
    })
}

fn to_symbol(name: &str) -> Object {
    rb_id2sym(intern(name))
}

fn to_array(elements: impl IntoIterator<Item = Object>) -> Object {
    elements.into_iter().fold(rb_ary_new_capa(0), |array, element| rb_ary_push(array, element))
}

/// `list` is what `Platform.probe_objects` returns.
fn read_probes(list: RArray) -> ProbeObjects {
    ProbeObjects { lambda: list.at(1), evaluated: list.at(2), object: list.at(3) }
}

fn to_error_message<T>(result: anyhow::Result<T>) -> Object {
    result.err().map_or(Object::NIL, |error| RString::new(&format!("{error:#}")).object())
}

extern "C" fn get_mode(_: Object) -> Object {
    to_symbol(match get_options().mode {
        Mode::On => "on",
        Mode::Lazy => "lazy",
        Mode::Off => "off",
    })
}

extern "C" fn is_stats_enabled(_: Object) -> Object {
    Object::boolean(SHARED.jit.get().map_or(get_options(), |jit| &jit.options).stats)
}

extern "C" fn get_unsupported_reason(_: Object, list: RArray) -> Object {
    to_error_message(attach::check_support(&read_probes(list)))
}

/// Only valid once `unsupported_reason` or `attach` has succeeded.
extern "C" fn list_unknown_instructions(_: Object) -> Object {
    to_array(decode::list_unknown_instructions().into_iter().map(|name| RString::new(name).object()))
}

extern "C" fn attach(_: Object, list: RArray, call_threshold: Object, mem_size: Object, stats: Object) -> Object {
    let defaults = get_options().clone();
    let number = |given: Object, default: u32| given.as_fixnum().map_or(default, |number| number as u32);
    let options = Options {
        call_threshold: number(call_threshold, defaults.call_threshold),
        mem_size: number(mem_size, defaults.mem_size),
        stats: defaults.stats || stats.is_truthy(),
        ..defaults
    };
    to_error_message(attach::attach(options, &read_probes(list), list.at(0)))
}

extern "C" fn is_running(_: Object) -> Object {
    Object::boolean(SHARED.jit.get().is_some() && state::is_running())
}

extern "C" fn list_counters(_: Object) -> Object {
    let jit = SHARED.jit.get();
    jit.filter(|_| state::is_running()).inspect(|jit| jit.install_finished());
    let mut counters = jit.map_or_else(|| Stats::default().counters(), |jit| jit.stats.borrow().counters());
    counters.push(("code_bytes".into(), jit.map_or(0, |jit| jit.code_bytes() as u64)));
    counters.push(("metadata_bytes".into(), jit.map_or(0, |jit| jit.metadata_bytes() as u64)));
    to_array(counters.iter().map(|(name, count)| to_array([to_symbol(name), rb_ull2inum(*count)])))
}

/// For each kind of event, the top `limit` rows of count, location and reason.
extern "C" fn list_events(_: Object, limit: Object) -> Object {
    let top = |event| -> Vec<(u64, String, String)> {
        let Some(jit) = SHARED.jit.get() else { return Vec::new() };
        let stats = jit.stats.borrow();
        let rows = stats.top(event, limit.as_fixnum().unwrap_or(0) as usize);
        rows.into_iter().map(|(count, location, reason)| (count, location.into(), reason.into())).collect()
    };
    let row = |(count, location, reason): (u64, String, String)| {
        to_array([rb_ull2inum(count), RString::new(&location).object(), RString::new(&reason).object()])
    };
    to_array(
        [Event::Exit, Event::Fallback, Event::Invalidation, Event::CompileError, Event::RegexpFallback]
            .into_iter()
            .map(|event| to_array(top(event).into_iter().map(row))),
    )
}

extern "C" fn reset_stats(_: Object) -> Object {
    SHARED.jit.get().inspect(|jit| _ = jit.stats.take());
    Object::NIL
}

/// `target` is a Regexp or the wrapper of an iseq. Returns whether it worked, and the text or what went wrong.
extern "C" fn dump(_: Object, target: Object, format: Object) -> Object {
    let name = rb_sym2str(format).text();
    let format = Format::BY_NAME.iter().find(|(known, _)| *known == name).map_or(Format::Hir, |(_, format)| *format);
    let dumped = match RRegexp::of(target).map(|regexp| regexp.patterns().next()) {
        Some(Some(pattern)) => state::jit().dump_pattern(&OnigmoPattern(pattern), format),
        Some(None) => Err(anyhow::anyhow!("the Regexp is not initialized")),
        None => state::jit().dump(rb_iseqw_to_iseq(target).object(), format),
    };
    let dumped = dumped.map_err(|error| format!("{error:#}"));
    to_array([Object::boolean(dumped.is_ok()), RString::new(&dumped.unwrap_or_else(|error| error)).object()])
}
