//! Identifies the ELF image that this process loaded, since an upgrade can replace its file at any time.

use object::NativeEndian;
use object::elf::{self, FileHeader64, ProgramHeader64};
use object::read::elf::{FileHeader, NoteIterator, ProgramHeader};
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::slice;

type Header = FileHeader64<NativeEndian>;
type Segment = ProgramHeader64<NativeEndian>;
/// The device and inode fields of a mapping.
type FileId = [Vec<u8>; 2];

/// The executable or a shared library, as it is mapped in this process.
pub struct LoadedImage {
    /// The path to open, which may no longer name the file that was loaded.
    pub path: PathBuf,
    pub is_executable: bool,
    file_id: Option<FileId>,
    load_bias: usize,
    segments: &'static [Segment],
}

impl LoadedImage {
    /// Finds the image that contains `address`. That image must never be unloaded.
    pub fn find(address: usize) -> Option<Self> {
        unsafe extern "C" fn visit_image(info: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
            // SAFETY: the loader passes valid program headers and a C string, and `search` is the tuple below.
            unsafe {
                let (info, (address, result)) = (&*info, &mut *search.cast::<(usize, Option<LoadedImage>)>());
                let segments: &[Segment] = slice::from_raw_parts(info.dlpi_phdr.cast(), info.dlpi_phnum.into());
                let load_bias = info.dlpi_addr as usize;
                if !is_mapped(segments, address.wrapping_sub(load_bias) as u64, 1) {
                    return 0;
                }
                // The loader has no path for the executable. This link opens it even after it is deleted.
                let is_executable = info.dlpi_phdr as u64 == libc::getauxval(libc::AT_PHDR);
                let name = if is_executable { c"/proc/self/exe" } else { CStr::from_ptr(info.dlpi_name) };
                let path = OsStr::from_bytes(name.to_bytes()).into();
                *result = Some(LoadedImage { path, is_executable, file_id: None, load_bias, segments });
                1
            }
        }
        let mut search = (address, None::<Self>);
        // SAFETY: `search` has the type that `visit_image` expects, and outlives the call.
        unsafe { libc::dl_iterate_phdr(Some(visit_image), (&raw mut search).cast()) };
        let mut image = search.1?;
        if let Some(mapping) = Mapping::find(address) {
            image.file_id = Some(mapping.file_id);
            // The loader's path can be relative to an earlier working directory, or a symlink that has changed since.
            if !image.is_executable && mapping.path.is_file() {
                image.path = mapping.path;
            }
        }
        Some(image)
    }

    pub fn get_build_id(&self) -> Option<&'static [u8]> {
        find_build_id(self.segments, |segment| self.get_contents(segment))
    }

    /// Whether `file`, the mapped contents of a file, is the same build as this image.
    pub fn matches_file(&self, file: &[u8]) -> bool {
        let Ok(segments) = Header::parse(file).and_then(|header| header.program_headers(NativeEndian, file)) else {
            return false;
        };
        let file_build_id = find_build_id(segments, |segment| segment.data(NativeEndian, file).ok());
        if let Some((expected, actual)) = self.get_build_id().zip(file_build_id) {
            return expected == actual;
        }
        // Comparing the contents makes all their pages resident, so that is left for a file with another inode.
        self.has_same_inode(file) || self.has_same_contents(segments, file)
    }

    /// Compares two mappings, because `stat` can report another device than a mapping does on overlayfs and Btrfs.
    fn has_same_inode(&self, file: &[u8]) -> bool {
        Mapping::find(file.as_ptr() as usize).is_some_and(|mapping| self.file_id == Some(mapping.file_id))
    }

    fn has_same_contents(&self, segments: &[Segment], file: &[u8]) -> bool {
        let is_read_only = |segment: &&Segment| {
            segment.p_type(NativeEndian) == elf::PT_LOAD && !segment.p_flags(NativeEndian).contains(elf::PF_W)
        };
        object::bytes_of_slice(segments) == object::bytes_of_slice(self.segments)
            && segments.iter().filter(is_read_only).all(|segment| {
                self.get_contents(segment).is_some_and(|loaded| segment.data(NativeEndian, file) == Ok(loaded))
            })
    }

    /// The bytes of a read-only `segment` in memory, or `None` if it is not mapped.
    fn get_contents(&self, segment: &Segment) -> Option<&'static [u8]> {
        let (address, size) = (segment.p_vaddr(NativeEndian), segment.p_filesz(NativeEndian));
        if !is_mapped(self.segments, address, size) {
            return None;
        }
        // SAFETY: the range is in a readable segment of an image that is never unloaded.
        Some(unsafe { slice::from_raw_parts(self.load_bias.wrapping_add(address as usize) as _, size as usize) })
    }
}

/// Whether one readable `PT_LOAD` segment contains the `size` bytes at the link-time `address`.
fn is_mapped(segments: &[Segment], address: u64, size: u64) -> bool {
    segments.iter().any(|segment| {
        let offset = address.checked_sub(segment.p_vaddr(NativeEndian));
        segment.p_type(NativeEndian) == elf::PT_LOAD
            && segment.p_flags(NativeEndian).contains(elf::PF_R)
            && offset.is_some_and(|offset| offset.saturating_add(size) <= segment.p_memsz(NativeEndian))
    })
}

fn find_build_id<'a>(segments: &[Segment], get_contents: impl Fn(&Segment) -> Option<&'a [u8]>) -> Option<&'a [u8]> {
    segments.iter().filter(|segment| segment.p_type(NativeEndian) == elf::PT_NOTE).find_map(|segment| {
        let notes = NoteIterator::<Header>::new(NativeEndian, segment.p_align(NativeEndian), get_contents(segment)?);
        let mut notes = notes.ok()?.map_while(Result::ok);
        let note =
            notes.find(|note| note.name() == elf::ELF_NOTE_GNU && note.n_type(NativeEndian) == elf::NT_GNU_BUILD_ID);
        note.map(|note| note.desc())
    })
}

/// A line of `/proc/self/maps`.
struct Mapping {
    file_id: FileId,
    path: PathBuf,
}

impl Mapping {
    /// Finds the mapping that contains `address`. Returns `None` if procfs is not mounted.
    fn find(address: usize) -> Option<Self> {
        let lines = BufReader::new(File::open("/proc/self/maps").ok()?).split(b'\n');
        lines.map_while(Result::ok).find_map(|line| {
            let mut fields = line.splitn(6, |byte| *byte == b' ');
            let (start, end) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
            if !(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?).contains(&address) {
                return None;
            }
            let file_id = [fields.nth(2)?.to_vec(), fields.next()?.to_vec()];
            Some(Self { file_id, path: OsStr::from_bytes(fields.next()?.trim_ascii_start()).into() })
        })
    }
}
