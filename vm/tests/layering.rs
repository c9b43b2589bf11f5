//! The structure of this crate's source: no import cycles, and no raw access to memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

type ModulePath = Vec<String>;

/// The code of each module under `directory`, without comments.
fn read_modules(directory: &Path, parent: &[String]) -> BTreeMap<ModulePath, String> {
    let mut modules = BTreeMap::new();
    for path in std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let module = if name == "mod" || name == "lib" { parent.to_vec() } else { [parent, &[name]].concat() };
        if path.is_dir() {
            modules.extend(read_modules(&path, &module));
        } else {
            let text = std::fs::read_to_string(path).unwrap();
            modules.insert(module, text.lines().filter(|line| !line.trim_start().starts_with("//")).collect());
        }
    }
    modules
}

fn read_crate() -> BTreeMap<ModulePath, String> {
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[])
}

/// The first segment of each path that starts at `text`, which may be a list in braces.
fn list_first_segments(text: &str) -> Vec<&str> {
    let paths = text.strip_prefix('{').map_or(vec![text], |list| list[..list.find('}').unwrap()].split(',').collect());
    paths.into_iter().filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

/// For each module, the siblings that it or its children import.
fn list_imports(modules: &BTreeMap<ModulePath, String>) -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, code) in modules.iter().filter(|(module, _)| !module.is_empty()) {
        for (prefix, importer) in [("crate::", &module[..1]), ("super::", &module[..])] {
            for name in code.split(prefix).skip(1).flat_map(list_first_segments).filter(|name| !name.is_empty()) {
                let sibling = [&importer[..importer.len() - 1], &[name.to_owned()]].concat();
                assert!(modules.contains_key(&sibling), "{module:?} imports `{name}` from its parent module");
                if sibling != importer {
                    imports.entry(importer.to_vec()).or_default().insert(sibling);
                }
            }
        }
    }
    imports
}

#[test]
fn modules_form_no_import_cycle() {
    let mut imports = list_imports(&read_crate());
    assert!(imports[&vec!["api".to_owned()]].contains(&vec!["attach".to_owned()]), "imports are not being found");
    let is_leaf = |imported: &BTreeSet<_>, all: &BTreeMap<_, _>| !imported.iter().any(|it| all.contains_key(it));
    while let Some((leaf, _)) = imports.iter().find(|(_, imported)| is_leaf(imported, &imports)) {
        imports.remove(&leaf.clone());
    }
    assert!(imports.is_empty(), "these modules are in a cycle or import one: {:?}", imports.keys());
}

/// `#![deny(unsafe_code)]` covers the other modules.
#[test]
fn modules_with_unsafe_code_access_no_raw_memory() {
    const RAW_ACCESS: &[&str] =
        &["from_raw", "transmute", "ptr::read", "ptr::write", ".read", ".write", "{ *", "&*", "&mut *"];
    let modules = read_crate();
    assert!(modules[&Vec::new()].contains("#![deny(unsafe_code)]"));
    for (module, code) in modules.iter().filter(|(_, code)| code.contains("unsafe_code")) {
        for pattern in RAW_ACCESS {
            assert!(!code.contains(pattern), "{module:?} has `{pattern}`; add an accessor to `tancho_cruby` instead");
        }
    }
}
