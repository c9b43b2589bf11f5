//! A self-contained HTML page with every stage of one compile side by side, and the index of such pages.

use super::graph;
use super::listing::{self, Line};
use super::row::{escape, row};
use super::source::Source;
use cranelift_codegen::ir;
use cranelift_codegen::isa::TargetIsa;
use rustc_hash::FxHashMap;
use std::io::{self, Write};
use std::path::Path;
use tancho_hir::ir::{Function, Value};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// What is gathered for a page until the function has been lowered.
pub struct Page {
    source: Source,
    /// The rows after each pass.
    passes: Vec<(String, String)>,
    /// The keys of each HIR instruction, as of the latest pass.
    keys: FxHashMap<Value, String>,
}

impl Page {
    pub fn new(source: Source) -> Self {
        Self { source, passes: Vec::new(), keys: FxHashMap::default() }
    }

    pub fn after_pass(&mut self, pass: &str, function: &Function) {
        let mut rows = String::new();
        for (block, value, text) in function.lines() {
            let mut keys = block.map(|block| block.to_string()).unwrap_or_default();
            if let Some(value) = value {
                let (frame, pc) = function.insts[value].origin;
                keys = format!("{value} {} {keys}", self.source.keys(function.frames[frame].iseq, pc));
                self.keys.insert(value, keys.clone());
            }
            rows += &row(&keys, &text);
        }
        self.passes.push((pass.into(), rows));
    }

    pub fn render(self, title: &str, function: &Function, lowered: &ir::Function, isa: &dyn TargetIsa) -> String {
        let (optimized, machine) = listing::compile(lowered, isa);
        let clif =
            [("as lowered", self.rows(listing::clif(lowered))), ("after Cranelift's passes", self.rows(optimized))];
        let graph = graph::draw(function, |block| format!("{block} {}", self.keys_of(&function.blocks[block].insts)));
        let passes: Vec<_> =
            (1..).zip(&self.passes).map(|(number, (pass, rows))| (format!("{number}. {pass}"), rows)).collect();
        let columns = [
            column("Ruby", &[("", &self.source.ruby)]),
            column("YARV", &[("", &self.source.bytecode)]),
            column("HIR", &passes),
            column("Cranelift IR", &clif),
            column("Machine code", &[("", self.rows(machine))]),
            column("Graph", &[("", graph)]),
        ];
        format!("{}<main>\n{}</main>\n<script>\n{SCRIPT}</script>\n", head(title), columns.concat())
    }

    fn keys_of(&self, values: &[Value]) -> String {
        values.iter().filter_map(|value| self.keys.get(value)).map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    fn rows(&self, lines: Vec<Line>) -> String {
        lines.iter().map(|(text, origins)| row(&self.keys_of(origins), text)).collect()
    }
}

fn head(title: &str) -> String {
    let title = escape(title);
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<title>{title}</title>\n<style>\n{STYLE}</style>\n<h1>{title}</h1>\n"
    )
}

/// A column that shows one of its views at a time, at first the last.
fn column(heading: &str, views: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
    let options: String = views.iter().map(|(name, _)| format!("<option>{}", escape(name.as_ref()))).collect();
    let menu =
        if views.len() > 1 { format!("<select aria-label=\"{heading} stage\">{options}</select>") } else { "".into() };
    let views: String = views.iter().map(|(_, rows)| format!("<div class=view>\n{}</div>\n", rows.as_ref())).collect();
    format!("<section><h2><button>{heading}</button>{menu}</h2>\n{views}</section>\n")
}

/// The index is only ever appended to, so that forked processes can share it and a crash loses nothing.
pub fn add_to_index(directory: &Path, file: &str, title: &str) -> io::Result<()> {
    let mut index = std::fs::File::options().create(true).append(true).open(directory.join("index.html"))?;
    let start = if index.metadata()?.len() == 0 { head("Compiled by Tancho") + "<ol>\n" } else { String::new() };
    let specval = format!("<a href=\"{}\">{}</a>", escape(file), escape(title));
    index.write_all(format!("{start}<li>{specval} <small>process {}</small>\n", std::process::id()).as_bytes())
}
