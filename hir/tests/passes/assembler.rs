//! Bytecode from text.
//!
//! `def NAME PARAMETERS...` opens a method, and `NAME:` is a label. Instructions end at a `;` or a line's end:
//!
//! | | |
//! |---|---|
//! | `put 1`, `put 1.5`, `put nil`, `self`, `const NAME` | push a value |
//! | `get NAME`, `set NAME`, `ivar NAME` | locals and instance variables |
//! | `send NAME CLASS...` | a call, with the classes observed for the receiver and each argument; `A/B` is either |
//! | `array COUNT`, `pop`, `jump LABEL`, `unless LABEL`, `leave` | |

use crate::host::{FakeHost, SELF_CLASS};
use tancho_hir::bytecode::{CallFlags, CallSite, Code, ENV_HEADER_SLOTS, Insn, Local, Params, Pc, When};
use tancho_hir::host::{Profile, Sample};
use tancho_hir::{Host, Object};

/// A method, and the profile of each of its instructions.
pub struct Assembled {
    pub code: Code,
    pub profiles: Vec<Profile>,
}

pub fn assemble(host: &FakeHost, source: &str) -> Vec<Assembled> {
    source.split("def ").skip(1).map(|text| Method::read(text).assemble(host)).collect()
}

struct Method<'a> {
    name: &'a str,
    parameters: usize,
    locals: Vec<&'a str>,
    labels: Vec<(&'a str, Pc)>,
    instructions: Vec<Vec<&'a str>>,
}

impl<'a> Method<'a> {
    fn read(text: &'a str) -> Self {
        let mut statements = text.split([';', '\n']).map(|statement| statement.split_whitespace().collect::<Vec<_>>());
        let mut locals = statements.next().expect("a method has a name");
        let name = locals.remove(0);
        let mut method = Self { name, parameters: locals.len(), locals, labels: Vec::new(), instructions: Vec::new() };
        for mut words in statements.filter(|words| !words.is_empty()) {
            if let Some(label) = words[0].strip_suffix(':') {
                method.labels.push((label, method.instructions.len() as Pc));
                words.remove(0);
            }
            if words[0] == "set" && !method.locals.contains(&words[1]) {
                method.locals.push(words[1]);
            }
            method.instructions.push(words);
        }
        method
    }

    fn assemble(&self, host: &FakeHost) -> Assembled {
        let code = Code {
            iseq: host.object(self.name),
            insns: (0..).zip(self.instructions.iter().map(|words| self.instruction(host, words))).collect(),
            size: self.instructions.len() as Pc,
            params: Params { lead: self.parameters, size: self.parameters, ..Params::default() },
            locals: self.locals.len() as u32,
            stack_max: 4,
            in_method: true,
            profiled: true,
            ..Code::default()
        };
        Assembled { code, profiles: self.instructions.iter().map(|words| profile(host, words)).collect() }
    }

    fn local(&self, name: &str) -> Local {
        let from_end = self.locals.iter().rev().position(|local| *local == name).expect("no such local");
        Local { level: 0, offset: ENV_HEADER_SLOTS + from_end as u32 }
    }

    fn label(&self, name: &str) -> Pc {
        self.labels.iter().find(|(label, _)| *label == name).expect("no such label").1
    }

    fn instruction(&self, host: &FakeHost, words: &[&str]) -> Insn {
        match *words {
            ["put", text] => Insn::Put(literal(text)),
            ["self"] => Insn::PutSelf,
            ["const", name] => Insn::GetConstant { cache: host.intern(name).0 },
            ["get", name] => Insn::GetLocal(self.local(name)),
            ["set", name] => Insn::SetLocal(self.local(name)),
            ["ivar", name] => Insn::GetIvar(host.intern(name)),
            ["send", name, _receiver, ref arguments @ ..] => Insn::Send(CallSite {
                name: host.intern(name),
                argc: arguments.len(),
                flags: if name.starts_with(char::is_alphabetic) { CallFlags::empty() } else { CallFlags::OPERATOR },
                ..CallSite::default()
            }),
            ["array", count] => Insn::NewArray(count.parse().expect("not a count")),
            ["pop"] => Insn::Pop(1),
            ["jump", label] => Insn::Jump(self.label(label)),
            ["unless", label] => Insn::Branch { when: When::Falsy, target: self.label(label) },
            ["leave"] => Insn::Leave,
            _ => panic!("unknown instruction {words:?}"),
        }
    }
}

fn literal(text: &str) -> Object {
    let number = text.parse().ok().map(Object::fixnum).or_else(|| Object::flonum(text.parse().ok()?));
    number.or((text == "nil").then_some(Object::NIL)).expect("unknown literal")
}

fn profile(host: &FakeHost, words: &[&str]) -> Profile {
    let operands = match words {
        ["send", _, classes @ ..] => classes,
        ["ivar", _] => &[SELF_CLASS],
        _ => &[],
    };
    let samples = (0..).zip(operands).flat_map(|(operand, classes)| {
        classes.split('/').map(move |class| Sample { observed: host.instance_of(class), operand, count: 1 })
    });
    Profile { samples: samples.collect(), ..Profile::default() }
}
