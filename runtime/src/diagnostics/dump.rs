//! What `TANCHO_DUMP` and `TANCHO_PERF` write.

mod graph;
mod listing;
mod page;
mod row;
mod source;

use cranelift_codegen::{ir, isa::TargetIsa};
use page::Page;
use source::Source;
use std::io::{self, Write};
use std::path::Path;
use tancho_hir::Host;
use tancho_hir::ir::Function;

/// A stage of compilation, as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The optimized HIR.
    Hir,
    /// The HIR after each pass.
    Passes,
    /// Cranelift IR.
    Clif,
    /// Machine instructions.
    Asm,
    /// A page with all the stages side by side.
    Html,
}

impl Format {
    /// Each format, by its name in options and file names.
    pub const BY_NAME: &[(&str, Self)] =
        &[("hir", Self::Hir), ("passes", Self::Passes), ("clif", Self::Clif), ("asm", Self::Asm), ("html", Self::Html)];

    fn name(self) -> &'static str {
        Self::BY_NAME.iter().find(|(_, format)| *format == self).map_or("", |(name, _)| name)
    }
}

/// The texts gathered while one function is compiled.
#[derive(Default)]
pub struct Dump {
    /// The function's name and location, on one line.
    pub title: String,
    pub texts: Vec<(Format, String)>,
    page: Option<Box<Page>>,
}

impl Dump {
    pub fn new(host: &dyn Host, function: &Function, title: &str, formats: &[Format]) -> Self {
        Self {
            title: title.replace(char::is_control, " "),
            texts: formats.iter().map(|format| (*format, String::new())).collect(),
            page: formats.contains(&Format::Html).then(|| Box::new(Page::new(Source::gather(host, function)))),
        }
    }

    /// A Regexp has no HIR, so this leaves out the `formats` that show it.
    pub fn for_regexp(title: &str, formats: &[Format]) -> Self {
        let formats = formats.iter().filter(|format| matches!(format, Format::Clif | Format::Asm));
        let texts = formats.map(|format| (*format, String::new())).collect();
        Self { title: title.replace(char::is_control, " "), texts, page: None }
    }

    pub fn includes(&self, format: Format) -> bool {
        self.texts.iter().any(|(expected, _)| *expected == format)
    }

    pub fn add(&mut self, format: Format, text: impl FnOnce() -> String) {
        if let Some((_, so_far)) = self.texts.iter_mut().find(|(expected, _)| *expected == format) {
            so_far.push_str(&text());
        }
    }

    pub fn after_pass(&mut self, pass: &str, function: &Function) {
        self.add(Format::Passes, || format!("; after {pass}\n{function}\n"));
        self.page.iter_mut().for_each(|page| page.after_pass(pass, function));
    }

    pub fn after_lowering(&mut self, function: &Function, lowered: &ir::Function, isa: &dyn TargetIsa) {
        self.add(Format::Clif, || tancho_lower::commented(lowered, function));
        if let Some(html) = self.page.take().map(|page| page.render(&self.title, function, lowered, isa)) {
            self.add(Format::Html, || html);
        }
    }

    /// Writes each text to a file in a directory, or to standard error.
    pub fn write(&self, number: u32, directory: Option<&Path>) -> io::Result<()> {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let name: String = self
            .title
            .split(' ')
            .next()
            .unwrap_or("")
            .chars()
            .take(48)
            .map(|c| if is_safe(c) { c } else { '-' })
            .collect();
        for (format, text) in &self.texts {
            let heading = if *format == Format::Html { String::new() } else { format!("; {}\n", self.title) };
            let text = format!("{heading}{text}\n");
            let Some(directory) = directory else {
                io::stderr().write_all(text.as_bytes())?;
                continue;
            };
            let file = format!("{}-{number:04}-{name}.{}", std::process::id(), format.name());
            std::fs::create_dir_all(directory)?;
            std::fs::write(directory.join(&file), text)?;
            if *format == Format::Html {
                page::add_to_index(directory, &file, &self.title)?;
            }
        }
        Ok(())
    }

    /// Tells Linux `perf` the name of some code.
    pub fn write_perf_symbol(&self, address: u64, size: usize) -> io::Result<()> {
        let mut map =
            std::fs::File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()))?;
        map.write_all(format!("{address:x} {size:x} {}\n", self.title).as_bytes())
    }
}
