//! The Ruby and bytecode columns of an HTML page, which are gathered while the VM can be asked.

use super::row::row;
use rustc_hash::FxHashMap;
use std::path::Path;
use tancho_hir::bytecode::{CallSite, Code, Insn, Pc};
use tancho_hir::ir::Function;
use tancho_hir::{Host, Object};

/// The method or block that was compiled, and each that was inlined into it.
#[derive(Default)]
pub struct Source {
    pub ruby: String,
    pub bytecode: String,
    /// The keys of each instruction and of its line.
    keys: FxHashMap<(Object, Pc), String>,
}

impl Source {
    pub fn gather(host: &dyn Host, function: &Function) -> Self {
        let mut source = Self::default();
        let (mut iseqs, mut files) = (Vec::new(), Vec::new());
        for frame in function.frames.values() {
            if !iseqs.contains(&frame.iseq) {
                iseqs.push(frame.iseq);
                source.add_iseq(host, &host.code(frame.iseq), iseqs.len(), &mut files);
            }
        }
        source
    }

    pub fn keys(&self, iseq: Object, pc: Pc) -> &str {
        self.keys.get(&(iseq, pc)).map_or("", String::as_str)
    }

    fn add_iseq(&mut self, host: &dyn Host, code: &Code, number: usize, files: &mut Vec<String>) {
        let path = host.source_location(code.iseq, 0).0;
        files.push(path.clone());
        let file = files.iter().take_while(|known| **known != path).count();
        let heading = row("", &format!("{} {path}", host.describe(code.iseq)));
        self.bytecode += &heading;
        let mut lines = Vec::new();
        for (pc, insn) in &code.insns {
            let line = host.source_location(code.iseq, *pc).1;
            let keys = format!("pc{number}:{pc} line{file}:{line}");
            self.bytecode += &row(&keys, &format!("{pc:4} {}", show(host, code, insn)));
            self.keys.insert((code.iseq, *pc), keys);
            lines.push(line);
        }

        self.ruby += &heading;
        lines.sort_unstable();
        lines.dedup();
        // A script may have come from a pipe, which must not be read again.
        let text = Path::new(&path).is_file().then(|| std::fs::read(&path).ok()).flatten().unwrap_or_default();
        // An iseq's last instruction is on its last line, but its first is often on the line after the `def`.
        let shown = lines.first().map_or(0, |first| first.saturating_sub(1))..=lines.last().copied().unwrap_or(0);
        let text = String::from_utf8_lossy(&text);
        let mut rows: Vec<_> = (1..).zip(text.lines()).filter(|(line, _)| shown.contains(line)).collect();
        if rows.is_empty() {
            rows = lines.iter().map(|line| (*line, "(no source file)")).collect();
        }
        self.ruby
            .extend(rows.iter().map(|(line, text)| row(&format!("line{file}:{line}"), &format!("{line:4} {text}"))));
    }
}

/// An instruction with names in place of addresses.
fn show(host: &dyn Host, code: &Code, insn: &Insn) -> String {
    let debug = format!("{insn:?}");
    let name = debug.split(['(', ' ']).next().unwrap_or_default();
    let call = |site: &CallSite| {
        let block = if site.block.is_some() { ", block" } else { "" };
        format!("argc {}{block}", site.argc)
    };
    let operands = match insn {
        Insn::Send(site) | Insn::Forward(site, _) | Insn::New { call: site, .. } => {
            format!("{}, {}", host.id_name(site.name), call(site))
        }
        Insn::Super(site) | Insn::Yield(site) => call(site),
        Insn::GetLocal(local) | Insn::SetLocal(local) if local.level == 0 => code.local_index(local.offset).to_string(),
        Insn::GetLocal(local) | Insn::SetLocal(local) => format!("level {}, offset {}", local.level, local.offset),
        Insn::GetIvar(id) | Insn::SetIvar(id) | Insn::DefinedIvar { name: id, .. } => host.id_name(*id),
        Insn::Put(object)
        | Insn::PutUnlessRedefined(object, _)
        | Insn::PutString { literal: object, .. }
        | Insn::CopyArray(object) => host.describe(*object),
        Insn::GetConstant { cache } => {
            let names = host.constant(*cache).map(|constant| constant.names).unwrap_or_default();
            names.into_iter().map(|name| host.id_name(name)).collect::<Vec<_>>().join("::")
        }
        Insn::RuntimeCall(runtime_call) => runtime_call.name.into(),
        Insn::Primitive(primitive, _) => format!("{primitive:?}"),
        Insn::Branch { when, target } => format!("if {when:?} to {target}"),
        Insn::Case { .. } => format!("{:?}", insn.targets()),
        _ if debug.len() > 40 => String::new(),
        _ => return debug,
    };
    format!("{name} {operands}")
}
