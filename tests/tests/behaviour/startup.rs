//! Options, and the Rubies in which Tancho declines to start.

use object::{NativeEndian, elf};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tancho_tests::RUNNER;
use tancho_tests::{HEAT, script};
use tempfile::TempDir;
use xtask::{Output, Profile, RUBY_VERSIONS, Ruby, TestRunner, capture};

/// Prints whether Tancho is on, and whether it compiled anything.
fn probe_state(command: &mut Command) -> Output {
    script(
        command.env("TANCHO_SYNC", "1"),
        &format!("{HEAT}; p [Tancho.enabled?, Tancho.stats[:compiled_iseq_count] > 0]"),
    )
}

const ON: &str = "[true, true]\n";
const OFF: &str = "[false, false]\n";

#[track_caller]
fn assert_one_line(output: &Output, stdout: &str, words: &[&str]) {
    let is_one_line = output.stderr.lines().filter(|line| line.starts_with("tancho: ")).count() == 1;
    assert!(
        output.stdout == stdout && is_one_line && words.iter().all(|word| output.stderr.contains(word)),
        "{output}"
    );
}

#[test]
fn case_and_spaces_in_options_do_not_matter() {
    for (name, value, expected) in [
        ("TANCHO", "", ON),
        ("TANCHO", " On ", ON),
        ("TANCHO", "0", OFF),
        ("TANCHO", " OFF\n", OFF),
        ("TANCHO", "Lazy ", OFF),
        ("TANCHO_DISABLE", " Fold , sink,", ON),
        ("TANCHO_CALL_THRESHOLD", " 1_000_000 ", "[true, false]\n"),
    ] {
        let output = probe_state(RUNNER.command().env(name, value));
        assert_eq!((&*output.stdout, &*output.stderr), (expected, ""), "{name}={value:?}");
    }
}

#[test]
fn a_bad_option_gets_one_line_and_its_default() {
    for (name, value, accepted) in [
        ("TANCHO", "maybe", "lazy"),
        ("TANCHO_CALL_THRESHOLD", "0", "from 1 to"),
        ("TANCHO_CALL_THRESHOLD", "-5", "from 1 to"),
        ("TANCHO_CALL_THRESHOLD", "99999999999999999999", "from 1 to"),
        ("TANCHO_MEM_SIZE", "64M", "from 1 to"),
        ("TANCHO_STATS", "two\nlines", "true"),
        ("TANCHO_DUMP", "hir,pdf", "clif"),
        ("TANCHO_STRESS", "all", "exits"),
        ("TANCHO_DISABLE", "frames", "fold"),
    ] {
        let output = probe_state(RUNNER.command().env(name, value));
        assert_one_line(&output, ON, &[name, accepted]);
        assert_eq!(output.stderr.lines().count(), 1, "{output}");
    }
}

#[test]
fn an_unwritable_dump_directory_does_not_stop_the_program() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output =
        probe_state(RUNNER.command().env("TANCHO_DUMP", "hir").env("TANCHO_DUMP_DIR", file.path().join("dumps")));
    assert_one_line(&output, ON, &["dumps"]);
}

#[test]
fn ruby_can_free_everything_at_exit() {
    let output = probe_state(RUNNER.command().env("RUBY_FREE_AT_EXIT", "1"));
    assert!(output.succeeded() && output.stdout == ON, "{output}");
}

#[test]
fn declines_beside_another_jit() {
    assert_one_line(&probe_state(RUNNER.command().arg("--yjit")), OFF, &["YJIT", "--yjit"]);
    assert_one_line(&probe_state(RUNNER.command().arg("--zjit")), OFF, &["ZJIT", "--zjit"]);
}

#[test]
fn declines_with_boxes() {
    assert_one_line(&probe_state(RUNNER.command().env("RUBY_BOX", "1")), OFF, &["unset RUBY_BOX"]);
}

#[test]
fn declines_where_memory_cannot_be_made_executable() {
    // `prctl(PR_SET_MDWE)`, which Linux has had since 6.3, is inherited by the Ruby that this then becomes.
    let restrict = "prctl = RUBY_PLATFORM.start_with?('aarch64') ? 167 : 157
                    (syscall(prctl, 65, 1, 0, 0, 0) rescue warn($!.class) || exit)
                    exec(*ARGV)";
    let tancho = RUNNER.command();
    let mut launcher = RUNNER.ruby.command();
    launcher.args(["-e", restrict, "--"]).arg(tancho.get_program()).args(tancho.get_args());
    let output = probe_state(&mut launcher);
    if !output.stderr.contains("Errno::EINVAL") {
        assert_one_line(&output, OFF, &["allow"]);
    }
}

#[test]
fn declines_if_the_address_space_limit_has_no_room_for_code() {
    // Tancho maps the executable of a static Ruby to read its symbols.
    let set_limit = "used_bytes = File.read('/proc/self/status')[/VmSize:\\s+(\\d+)/, 1].to_i << 10
                     Process.setrlimit(:AS, used_bytes + [64 << 20, File.size(RbConfig.ruby) + (8 << 20)].max)";
    let mut command = RUNNER.command();
    command.env("TANCHO", "lazy").args(["-e", set_limit, "-e", "Tancho.enable"]);
    assert_one_line(&probe_state(&mut command), OFF, &["address space", "ulimit -v", "TANCHO_MEM_SIZE"]);
}

#[test]
fn declines_quietly_when_switched_off() {
    assert_eq!(probe_state(RUNNER.command().arg("--yjit").env("TANCHO", "0")).stderr, "");
}

/// A copy of the binary that contains CRuby: `libruby`, or the executable of a static build.
struct RubyCopy {
    directory: TempDir,
    original: PathBuf,
    path: PathBuf,
    is_shared: bool,
}

impl RubyCopy {
    /// Copies the binary with `objcopy_options`, and sets its build ID to `build_id`.
    fn new(objcopy_options: &[&str], build_id: Option<u8>) -> Self {
        let query = "print File.read('/proc/self/maps')[%r{/.*/libruby.*}], ' ', RbConfig::CONFIG['LIBRUBY_SONAME']";
        let output = script(RUNNER.ruby.command().arg("-rrbconfig"), query).stdout;
        let (library, name) = output.rsplit_once(' ').unwrap();
        let directory = tempfile::tempdir().unwrap();
        let is_shared = !library.is_empty();
        let original = if is_shared { library.into() } else { RUNNER.ruby.path.clone() };
        let copy = Self { path: directory.path().join(name), directory, original, is_shared };
        copy.write_binary(name, objcopy_options, build_id);
        copy
    }

    fn run_objcopy(&self, options: &[&str], output_name: &str) -> PathBuf {
        let mut objcopy = Command::new("objcopy");
        objcopy.current_dir(&self.directory).args(["-R", ".gnu_debuglink", "-R", ".note.gnu.build-id"]).args(options);
        let output = capture(objcopy.arg(&self.original).arg(output_name), RUNNER.timeout).unwrap();
        assert!(output.succeeded(), "{output}");
        self.directory.path().join(output_name)
    }

    /// `objcopy` cannot add a segment, so the note overwrites the unwind index, which these runs do not use.
    fn write_binary(&self, name: &str, objcopy_options: &[&str], build_id: Option<u8>) -> PathBuf {
        let path = self.run_objcopy(objcopy_options, name);
        let mut bytes = fs::read(&path).unwrap();
        if let Some(note) = build_id.map(encode_build_id_note) {
            let segment = find_unwind_segment(&mut bytes);
            segment.p_type.set(NativeEndian, elf::PT_NOTE);
            segment.p_filesz.set(NativeEndian, note.len() as u64);
            segment.p_memsz.set(NativeEndian, note.len() as u64);
            let offset = segment.p_offset.get(NativeEndian) as usize;
            bytes[offset..][..note.len()].copy_from_slice(&note);
        }
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Writes a debug file. Files with different `extra_symbol`s have different CRCs.
    fn write_debug_file(&self, name: &str, build_id: Option<u8>, extra_symbol: &str) {
        let add_symbol = format!("--add-symbol={extra_symbol}=0");
        let path = self.run_objcopy(&["--only-keep-debug", &add_symbol], name);
        if let Some(build_id) = build_id {
            fs::write(self.directory.path().join("note"), encode_build_id_note(build_id)).unwrap();
            let mut objcopy = Command::new("objcopy");
            objcopy.current_dir(&self.directory).arg("--add-section=.note.gnu.build-id=note").arg(path);
            assert!(capture(&mut objcopy, RUNNER.timeout).unwrap().succeeded());
        }
    }

    /// Runs `setup` in the copy, with its path in `binary`, and then enables Tancho.
    fn enable_after(&self, setup: &str) -> Output {
        let executable = if self.is_shared { &RUNNER.ruby.path } else { &self.path };
        let ruby = Ruby { path: executable.clone(), ..RUNNER.ruby };
        let mut command = TestRunner { ruby, ..RUNNER.clone() }.command();
        if self.is_shared {
            command.env("LD_PRELOAD", Path::new(".").join(self.path.file_name().unwrap()));
        }
        // The copy would look for its standard library beside itself.
        let load_path = script(&mut RUNNER.ruby.command(), "print $LOAD_PATH.join(':')").stdout;
        command.current_dir(&self.directory).arg("--disable-gems").env("RUBYLIB", load_path).env("TANCHO", "lazy");
        probe_state(command.args(["-e", &format!("binary = {:?}; {setup}; Tancho.enable", self.path)]))
    }

    /// Asserts that Tancho declines after `setup`, except in a static build, whose executable can always be opened.
    #[track_caller]
    fn assert_declines_after(&self, setup: &str, words: &[&str]) {
        let output = self.enable_after(setup);
        if self.is_shared { assert_one_line(&output, OFF, words) } else { assert_enabled(&output) }
    }
}

#[track_caller]
fn assert_enabled(output: &Output) {
    assert!(output.stdout == ON && output.stderr.is_empty(), "{output}");
}

fn encode_build_id_note(build_id: u8) -> Vec<u8> {
    let (name_size, id_size, note_type) = (4, 20, 3);
    [[name_size, id_size, note_type].map(u32::to_ne_bytes).as_flattened(), b"GNU\0", &[build_id; 20]].concat()
}

fn find_unwind_segment(bytes: &mut [u8]) -> &mut elf::ProgramHeader64<NativeEndian> {
    let (header, _) = object::from_bytes::<elf::FileHeader64<NativeEndian>>(bytes).unwrap();
    let (offset, count) = (header.e_phoff.get(NativeEndian) as usize, header.e_phnum.get(NativeEndian).into());
    let (segments, _) = object::slice_from_bytes_mut::<elf::ProgramHeader64<_>>(&mut bytes[offset..], count).unwrap();
    segments.iter_mut().find(|segment| segment.p_type.get(NativeEndian) == elf::PT_GNU_EH_FRAME).unwrap()
}

const REPLACE_BINARY: &str = "File.rename('replacement', binary)";

#[test]
fn declines_in_a_stripped_ruby() {
    let output = RubyCopy::new(&["--strip-all"], None).enable_after("");
    assert_one_line(&output, OFF, &["is stripped", "debug symbols"]);
}

#[test]
fn declines_if_libruby_is_replaced_by_another_build_id() {
    for (loaded_id, replacement_id) in [(Some(1), Some(2)), (Some(1), None), (None, Some(2))] {
        let copy = RubyCopy::new(&[], loaded_id);
        copy.write_binary("replacement", &[], replacement_id);
        copy.assert_declines_after(REPLACE_BINARY, &["libruby", "was replaced", "restart"]);
    }
}

#[test]
fn declines_if_libruby_without_build_id_is_replaced() {
    let copy = RubyCopy::new(&[], None);
    let path = copy.write_binary("replacement", &[], None);
    let mut bytes = fs::read(&path).unwrap();
    let offset = find_unwind_segment(&mut bytes).p_offset.get(NativeEndian) as usize;
    bytes[offset] ^= 1;
    fs::write(path, bytes).unwrap();
    copy.assert_declines_after(REPLACE_BINARY, &["libruby", "was replaced", "restart"]);
}

#[test]
fn declines_if_libruby_is_replaced_by_a_truncated_file() {
    for size in [0, 4096] {
        let setup = format!("File.binwrite('replacement', File.binread(binary, {size})); {REPLACE_BINARY}");
        RubyCopy::new(&[], None).assert_declines_after(&setup, &["libruby", "was replaced"]);
    }
}

#[test]
fn declines_if_libruby_is_deleted() {
    RubyCopy::new(&[], None).assert_declines_after("File.delete(binary)", &["libruby", "was deleted", "restart"]);
}

#[test]
fn starts_if_libruby_is_replaced_by_the_same_build() {
    for build_id in [None, Some(1)] {
        let copy = RubyCopy::new(&[], build_id);
        copy.write_binary("replacement", &[], build_id);
        assert_enabled(&copy.enable_after(REPLACE_BINARY));
    }
}

#[test]
fn starts_if_libruby_has_another_path() {
    assert_enabled(&RubyCopy::new(&[], None).enable_after("Dir.chdir('/')"));
    assert_enabled(&RubyCopy::new(&[], None).enable_after("File.rename(binary, 'old'); File.write(binary, 'new')"));
}

#[test]
fn skips_a_debug_file_of_another_build() {
    for (build_id, identifier) in [(Some(1), "build ID"), (None, "debuglink CRC")] {
        let copy = RubyCopy::new(&[], None);
        copy.write_debug_file("ruby.debug", build_id, "current");
        let name = copy.path.file_name().unwrap().to_str().unwrap();
        copy.write_binary(name, &["--strip-all", "--add-gnu-debuglink=ruby.debug"], build_id);
        assert_enabled(&copy.enable_after(""));

        copy.write_debug_file("ruby.debug", build_id.map(|id| id + 1), "stale");
        assert_one_line(&copy.enable_after(""), OFF, &["ruby.debug", identifier]);

        fs::create_dir(copy.directory.path().join(".debug")).unwrap();
        copy.write_debug_file(".debug/ruby.debug", build_id, "current");
        assert_enabled(&copy.enable_after(""));
    }
}

#[test]
fn declines_in_other_versions() {
    let directory = tempfile::tempdir().unwrap();
    let disguise = directory.path().join("disguise.rb");
    fs::write(&disguise, "Object.send(:remove_const, :RUBY_VERSION); RUBY_VERSION = '4.2.0'").unwrap();
    let mut command = RUNNER.ruby.command();
    command.arg("-r").arg(&disguise).arg("-I").arg(&RUNNER.library).arg("-rtancho");
    assert_one_line(&probe_state(&mut command), OFF, &["4.2.0", "CRuby 4.0 or 4.1"]);

    for ruby in Ruby::on_path() {
        let version = capture(ruby.command().args(["-e", "print RUBY_VERSION"]), RUNNER.timeout).unwrap();
        if version.succeeded() && !RUBY_VERSIONS.iter().any(|known| version.stdout.starts_with(&format!("{known}."))) {
            let output = probe_state(&mut TestRunner { ruby, ..RUNNER.clone() }.command());
            assert_one_line(&output, OFF, &[&version.stdout, "CRuby 4.0"]);
        }
    }
}

#[test]
fn declines_with_the_extension_of_another_version() {
    let other_version = RUBY_VERSIONS.into_iter().find(|version| *version != RUNNER.ruby.version).unwrap();
    let library = xtask::build(Profile::Checked, other_version).unwrap();
    let directory = tempfile::tempdir().unwrap();
    xtask::run(Command::new("cp").arg("-R").arg(xtask::root().join("vm/lib")).arg(directory.path())).unwrap();
    let copy = directory.path().join("lib");
    std::os::unix::fs::symlink(
        library.join("tancho").join(other_version),
        copy.join("tancho").join(RUNNER.ruby.version),
    )
    .unwrap();
    let output = probe_state(&mut TestRunner { library: copy, ..RUNNER.clone() }.command());
    assert_one_line(&output, OFF, &["its extension", "reinstall the gem"]);
}

#[test]
fn knows_every_instruction() {
    assert_eq!(script(&mut RUNNER.command(), "p Tancho::Native.unknown_instructions").stdout, "[]\n");
}
