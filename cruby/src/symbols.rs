//! Finds CRuby's hidden symbols in the symbol table of its own binary, or of that binary's debug file.

mod image;

use crate::{COMMON_SYMBOLS, RUBY_VERSION, VERSION_SYMBOLS, list_replaced_symbols, ruby_api_version};
use anyhow::{Context, Result, bail, ensure};
use image::LoadedImage;
use memmap2::Mmap;
use object::read::elf::NativeElfFile;
use object::{Object, ObjectSymbol};
use rustc_hash::FxHashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

/// An exported function, from whose address the others are found.
const REFERENCE_SYMBOL: &str = "rb_ary_push";

/// A function or variable in the running CRuby.
#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub address: usize,
    pub size: usize,
}

/// The symbols that Tancho uses, as far as this Ruby has them.
pub struct Symbols {
    found: FxHashMap<&'static str, Option<Symbol>>,
    binary: PathBuf,
}

/// Reads the symbol table, and makes the hidden functions and variables usable.
pub fn resolve_symbols() -> Result<Symbols> {
    let ([major, minor], [own_major, own_minor]) = (ruby_api_version, RUBY_VERSION);
    ensure!(
        ruby_api_version == RUBY_VERSION,
        "its extension was built for Ruby {own_major}.{own_minor}, and this is {major}.{minor}; reinstall the gem"
    );
    let hidden = || COMMON_SYMBOLS.iter().chain(VERSION_SYMBOLS);
    let symbols = Symbols::read(hidden().map(|(name, _)| *name).chain(list_replaced_symbols()))?;
    for (name, address) in hidden() {
        address.store(symbols.get(name)?.address, Ordering::Relaxed);
    }
    Ok(symbols)
}

impl Symbols {
    fn read(names: impl Iterator<Item = &'static str>) -> Result<Self> {
        let reference_address = crate::rb_ary_push as *const () as usize;
        let image = LoadedImage::find(reference_address).context("cannot tell which file Ruby was loaded from")?;
        let path = &image.path;
        let bytes = match File::open(path).and_then(|file| map_file(&file)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !image.is_executable => {
                bail!("{path:?} was deleted after this process loaded it; restart the process")
            }
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                bail!("there is too little address space to read {path:?}; raise `ulimit -v`")
            }
            result => result.with_context(|| format!("cannot read {path:?}; make it readable"))?,
        };
        ensure!(
            image.matches_file(&bytes),
            "{path:?} was replaced after this process loaded it, so its symbols do not apply; restart the process"
        );
        let binary = NativeElfFile::parse(&*bytes).with_context(|| format!("cannot parse {path:?}; reinstall Ruby"))?;

        let found = names.chain([REFERENCE_SYMBOL]).map(|name| (name, None)).collect();
        let mut symbols = Self { found, binary: path.clone() };
        let reference = match symbols.scan_table(&binary) {
            Some(reference) => reference,
            None => symbols.scan_debug_files(&binary, image.get_build_id())?,
        };
        let load_bias = reference_address.wrapping_sub(reference.address);
        for symbol in symbols.found.values_mut().flatten() {
            symbol.address = symbol.address.wrapping_add(load_bias);
        }
        Ok(symbols)
    }

    /// Records the requested symbols of `file`. Returns `REFERENCE_SYMBOL`, or `None` if `file` is stripped.
    fn scan_table(&mut self, file: &NativeElfFile) -> Option<Symbol> {
        for symbol in file.symbols().filter(|symbol| !symbol.is_undefined()) {
            if let Some(slot) = symbol.name().ok().and_then(|name| self.found.get_mut(name)) {
                *slot = Some(Symbol { address: symbol.address() as usize, size: symbol.size() as usize });
            }
        }
        self.found[REFERENCE_SYMBOL]
    }

    /// Scans the first debug file that is from the same build as `binary`, and returns its `REFERENCE_SYMBOL`.
    fn scan_debug_files(&mut self, binary: &NativeElfFile, build_id: Option<&[u8]>) -> Result<Symbol> {
        let (link_name, link_crc) = binary.gnu_debuglink().ok().flatten().unzip();
        let mut first_error = None;
        for path in list_debug_paths(&self.binary, build_id, link_name).iter().filter(|path| path.is_file()) {
            match self.scan_debug_file(path, build_id, link_crc) {
                Ok(Some(reference)) => return Ok(reference),
                Ok(None) => {}
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        if let Some(error) = first_error {
            return Err(error);
        }
        bail!(
            "{:?} is stripped and has no debug file; install its debug symbols, or use an unstripped Ruby",
            self.binary
        )
    }

    /// Scans the file at `path`. Fails unless it has `build_id` or, if either file has no build ID, `link_crc`.
    fn scan_debug_file(
        &mut self,
        path: &Path,
        build_id: Option<&[u8]>,
        link_crc: Option<u32>,
    ) -> Result<Option<Symbol>> {
        let describe_read_error = || format!("cannot read {path:?}; make it readable");
        let file = File::open(path).with_context(describe_read_error)?;
        let bytes = map_file(&file).with_context(describe_read_error)?;
        let debug_file =
            NativeElfFile::parse(&*bytes).with_context(|| format!("cannot parse {path:?}; reinstall it"))?;
        let (is_match, identifier) = match build_id.zip(debug_file.build_id().ok().flatten()) {
            Some((expected, actual)) => (expected == actual, "build ID"),
            None => (link_crc == Some(compute_crc(&file).with_context(describe_read_error)?), "debuglink CRC"),
        };
        ensure!(
            is_match,
            "the debug file {path:?} does not have the {identifier} of {:?}; install the debug symbols of that build",
            self.binary
        );
        Ok(self.scan_table(&debug_file))
    }

    pub(crate) fn get(&self, name: &str) -> Result<Symbol> {
        self.found.get(name).copied().flatten().with_context(|| {
            format!(
                "{:?} lacks `{name}`; use a CRuby that was built with YJIT and ZJIT, without link-time optimization",
                self.binary
            )
        })
    }
}

fn map_file(file: &File) -> io::Result<Mmap> {
    // SAFETY: installers replace binaries by renaming, which leaves the mapped file unchanged.
    unsafe { Mmap::map(file) }
}

/// Reads through a buffer, since reading the mapping would make the whole file resident.
fn compute_crc(file: &File) -> io::Result<u32> {
    let mut reader = BufReader::with_capacity(64 << 10, file);
    let mut hasher = crc32fast::Hasher::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        let length = chunk.len();
        hasher.update(chunk);
        reader.consume(length);
    }
    Ok(hasher.finalize())
}

/// The paths at which GDB looks for the debug file of `binary`, in its order.
fn list_debug_paths(binary: &Path, build_id: Option<&[u8]>, link_name: Option<&[u8]>) -> Vec<PathBuf> {
    let debug_root = Path::new("/usr/lib/debug");
    let mut paths = Vec::new();
    if let Some([first, rest @ ..]) = build_id {
        let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
        paths.push(debug_root.join(format!(".build-id/{first:02x}/{rest}.debug")));
    }
    if let (Some(name), Ok(real_path)) = (link_name, binary.canonicalize()) {
        let directory = real_path.parent().unwrap_or(&real_path);
        let relative_directory = directory.strip_prefix("/").unwrap_or(directory);
        let directories = [directory.into(), directory.join(".debug"), debug_root.join(relative_directory)];
        paths.extend(directories.map(|directory: PathBuf| directory.join(OsStr::from_bytes(name))));
    }
    paths
}
