//! The `TANCHO_*` environment variables.

use crate::Format;
use std::path::PathBuf;
use tancho_hir::LOOP_PEELING_NAME;
use tancho_hir::intrinsics::{Intrinsic, IntrinsicSet, OVERRIDE_NAMES};
use tancho_hir::passes::PIPELINE;

/// When Tancho starts compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// When it is loaded.
    On,
    /// At `Tancho.enable`.
    Lazy,
    /// Never.
    Off,
}

/// A way of making rare paths common, for testing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stress {
    /// Guards fail at random.
    Exits,
    /// Live code is invalidated at random.
    Invalidate,
    /// Inlining has no budget.
    Inline,
    /// The GC runs and the heap is verified between building, compiling and installing.
    Gc,
}

/// How Tancho is set up.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// `TANCHO`
    pub mode: Mode,
    /// `TANCHO_CALL_THRESHOLD`: the call on which a method or block is compiled. Profiling starts at half of it.
    pub call_threshold: u32,
    /// `TANCHO_SYNC`: compile on the calling thread.
    pub sync: bool,
    /// `TANCHO_MEM_SIZE`: the most memory for code and its metadata, in MiB.
    pub mem_size: u32,
    /// `TANCHO_STATS`: report at exit.
    pub stats: bool,
    /// `TANCHO_ONLY`: compile only what has one of these in its name or location.
    pub only: Vec<String>,
    /// `TANCHO_DUMP`
    pub dump: Vec<Format>,
    /// `TANCHO_DUMP_DIR`
    pub dump_dir: Option<PathBuf>,
    /// `TANCHO_PERF`: write a symbol map for `perf`.
    pub perf: bool,
    /// `TANCHO_DISABLE`: passes to leave out, and [`LOOP_PEELING_NAME`].
    pub disabled_passes: Vec<&'static str>,
    /// `TANCHO_DISABLE`: library methods to call as usual.
    pub disabled_intrinsics: IntrinsicSet,
    /// `TANCHO_DISABLE`: those of [`OVERRIDE_NAMES`] to leave as they are.
    pub disabled_overrides: Vec<&'static str>,
    /// `TANCHO_STRESS`
    pub stress: Vec<Stress>,
    /// `TANCHO_SEED`: for the stress modes.
    pub seed: u32,
}

/// The values that `TANCHO_CALL_THRESHOLD` accepts.
pub const CALL_THRESHOLDS: std::ops::RangeInclusive<u32> = 1..=1_000_000_000;
/// The values that `TANCHO_MEM_SIZE` accepts.
pub const MEM_SIZES: std::ops::RangeInclusive<u32> = 1..=2048;

impl Default for Options {
    fn default() -> Self {
        Self {
            mode: Mode::On,
            call_threshold: 500,
            sync: false,
            mem_size: 128,
            stats: false,
            only: Vec::new(),
            dump: Vec::new(),
            dump_dir: None,
            perf: false,
            disabled_passes: Vec::new(),
            disabled_intrinsics: IntrinsicSet::default(),
            disabled_overrides: Vec::new(),
            stress: Vec::new(),
            seed: 1,
        }
    }
}

const SWITCH: &[(&str, bool)] = &[
    ("1", true),
    ("0", false),
    ("true", true),
    ("false", false),
    ("on", true),
    ("off", false),
    ("yes", true),
    ("no", false),
];

impl Options {
    /// Reads the options. For each bad value the default stays, and a one-line warning is returned.
    pub fn from_env(variable: impl Fn(&str) -> Option<std::ffi::OsString>) -> (Self, Vec<String>) {
        let mut reader = Reader { variable: &variable, warnings: Vec::new() };
        let defaults = Self::default();
        let modes = SWITCH.iter().map(|&(name, on)| (name, if on { Mode::On } else { Mode::Off }));
        let mut passes: Vec<_> =
            PIPELINE.iter().filter(|pass| pass.optional).map(|pass| (pass.name, pass.name)).collect();
        passes.sort_unstable();
        passes.dedup();
        passes.push((LOOP_PEELING_NAME, LOOP_PEELING_NAME));
        let overrides: Vec<_> = OVERRIDE_NAMES.iter().map(|name| (*name, *name)).collect();
        let expected = format!(
            "a comma-separated list of {}, {}, or library methods such as Array#size",
            names(&passes),
            names(&overrides)
        );
        let disabled = reader.list("TANCHO_DISABLE", &expected, |item| {
            let (pass, intrinsic, function) = (find(&passes, item), find_intrinsic(item), find(&overrides, item));
            (pass.is_some() || intrinsic.is_some() || function.is_some()).then_some(Optimizations {
                pass,
                intrinsic,
                function,
            })
        });
        let stresses = [
            ("exits", Stress::Exits),
            ("invalidate", Stress::Invalidate),
            ("inline", Stress::Inline),
            ("gc", Stress::Gc),
        ];
        let options = Self {
            mode: reader
                .choice("TANCHO", &modes.chain([("lazy", Mode::Lazy)]).collect::<Vec<_>>())
                .unwrap_or(defaults.mode),
            call_threshold: reader.number("TANCHO_CALL_THRESHOLD", CALL_THRESHOLDS).unwrap_or(defaults.call_threshold),
            sync: reader.choice("TANCHO_SYNC", SWITCH).unwrap_or(defaults.sync),
            mem_size: reader.number("TANCHO_MEM_SIZE", MEM_SIZES).unwrap_or(defaults.mem_size),
            stats: reader.choice("TANCHO_STATS", SWITCH).unwrap_or(defaults.stats),
            only: reader.text("TANCHO_ONLY").iter().flat_map(|text| items(text)).map(String::from).collect(),
            dump: reader.choices("TANCHO_DUMP", Format::BY_NAME),
            dump_dir: variable("TANCHO_DUMP_DIR").filter(|path| !path.is_empty()).map(PathBuf::from),
            perf: reader.choice("TANCHO_PERF", SWITCH).unwrap_or(defaults.perf),
            disabled_passes: disabled.iter().filter_map(|item| item.pass).collect(),
            disabled_intrinsics: disabled.iter().filter_map(|item| item.intrinsic).collect(),
            disabled_overrides: disabled.iter().filter_map(|item| item.function).collect(),
            stress: reader.choices("TANCHO_STRESS", &stresses),
            seed: reader.number("TANCHO_SEED", 0..=u32::MAX).unwrap_or(defaults.seed),
        };
        (options, reader.warnings)
    }

    /// Whether to install the override `name`, which must be one of [`OVERRIDE_NAMES`].
    pub fn is_override_enabled(&self, name: &str) -> bool {
        debug_assert!(OVERRIDE_NAMES.contains(&name), "OVERRIDE_NAMES lacks {name}");
        !self.disabled_overrides.contains(&name)
    }

    /// Whether [`Self::only`] allows compiling what has the name and location in `title`.
    pub(crate) fn is_selected(&self, title: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|expected| title.contains(expected))
    }

    /// [`Self::mem_size`] in bytes.
    pub fn memory_limit_bytes(&self) -> usize {
        (self.mem_size as usize) << 20
    }

    /// The call on which profiling starts.
    pub fn profile_threshold(&self) -> u32 {
        (self.call_threshold / 2).max(1)
    }
}

/// What an item of `TANCHO_DISABLE` names. A method can have both an intrinsic and an override.
struct Optimizations {
    pass: Option<&'static str>,
    intrinsic: Option<Intrinsic>,
    function: Option<&'static str>,
}

fn find_intrinsic(full_name: &str) -> Option<Intrinsic> {
    let has_name =
        |it: &Intrinsic| it.list_names().any(|(owner, name)| [owner, name].concat().eq_ignore_ascii_case(full_name));
    Intrinsic::ALL.iter().copied().find(has_name)
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn find<T: Copy>(choices: &[(&str, T)], text: &str) -> Option<T> {
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, value)| *value)
}

fn names<T>(choices: &[(&str, T)]) -> String {
    choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

struct Reader<'a> {
    variable: &'a dyn Fn(&str) -> Option<std::ffi::OsString>,
    warnings: Vec<String>,
}

impl Reader<'_> {
    fn text(&self, name: &str) -> Option<String> {
        (self.variable)(name).map(|text| text.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn parse<T>(&mut self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = self.text(name)?;
        let value = parse(&text);
        if value.is_none() {
            self.warnings.push(format!("ignoring {name}={text:?}: expected {expected}"));
        }
        value
    }

    fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Option<T> {
        self.parse(name, &format!("one of {}", names(choices)), |text| find(choices, text))
    }

    fn choices<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Vec<T> {
        self.list(name, &format!("a comma-separated list of {}", names(choices)), |item| find(choices, item))
    }

    fn list<T>(&mut self, name: &str, expected: &str, parse_item: impl Fn(&str) -> Option<T>) -> Vec<T> {
        self.parse(name, expected, |text| items(text).flat_map(str::split_whitespace).map(&parse_item).collect())
            .unwrap_or_default()
    }

    fn number(&mut self, name: &str, range: std::ops::RangeInclusive<u32>) -> Option<u32> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.parse(name, &expected, |text| text.replace('_', "").parse().ok().filter(|number| range.contains(number)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pairs: &[(&str, &str)]) -> (Options, Vec<String>) {
        Options::from_env(|name| pairs.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into()))
    }

    #[test]
    fn case_spaces_and_line_ends_do_not_matter() {
        let (options, warnings) = read(&[
            ("TANCHO", " Lazy\r\n"),
            ("TANCHO_DUMP", "HIR, clif asm,"),
            ("TANCHO_CALL_THRESHOLD", "1_000 "),
            ("TANCHO_SYNC", ""),
        ]);
        let dump = vec![Format::Hir, Format::Clif, Format::Asm];
        assert_eq!(options, Options { mode: Mode::Lazy, dump, call_threshold: 1000, ..Options::default() });
        assert_eq!(warnings, [""; 0]);
    }

    #[test]
    fn a_bad_value_gets_one_line_and_the_default() {
        let (options, warnings) = read(&[("TANCHO_CALL_THRESHOLD", "0"), ("TANCHO_STRESS", "exits,a\nb")]);
        assert_eq!(options, Options::default());
        assert_eq!(
            warnings,
            [
                r#"ignoring TANCHO_CALL_THRESHOLD="0": expected a whole number from 1 to 1000000000"#,
                r#"ignoring TANCHO_STRESS="exits,a\nb": expected a comma-separated list of exits, invalidate, inline, gc"#
            ]
        );
    }
}
