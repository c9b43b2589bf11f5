//! Decodes CRuby's bytecode.

mod instructions;
mod runtime_calls;

pub use instructions::list_unknown_instructions;

use crate::payload::HasPayload;
use crate::self_hosted;
use tancho_cruby::*;
use tancho_hir::bytecode::*;

/// All of the code of `iseq` that takes no pass over its bytecode or catch table.
pub fn decode_header(iseq: Iseq) -> Code {
    let body = iseq.body();
    let payload = iseq.payload();
    Code {
        iseq: iseq.object(),
        kind: match body.kind() {
            _ if self_hosted::is_self_hosted(iseq) => CodeKind::SelfHosted,
            iseq_type::METHOD => CodeKind::Method,
            iseq_type::BLOCK => CodeKind::Block,
            _ => CodeKind::Other,
        },
        address: body.code(),
        size: body.size(),
        params: decode_params(body),
        locals: body.local_count(),
        stack_max: body.stack_max(),
        nesting: iseq.lineage().count() as u32 - 1,
        in_method: iseq.local_iseq().body().kind() == iseq_type::METHOD,
        escapes: payload.is_some_and(|payload| payload.escapes.get()),
        profiled: payload.is_some_and(|payload| payload.is_profiling.get() && payload.has_profile()),
        ..Code::default()
    }
}

pub fn decode(iseq: Iseq) -> Code {
    let (body, mut code) = (iseq.body(), decode_header(iseq));
    // The builder knows what the `ensure` of a self-hosted builtin does.
    for entry in body.catch_entries().filter(|_| !self_hosted::is_self_hosted(iseq)) {
        match entry.kind {
            catch_type::RESCUE | catch_type::ENSURE => code.clauses.push(Clause {
                is_rescue: entry.kind == catch_type::RESCUE,
                protects: entry.start + 1..=entry.end,
                iseq: entry.iseq.object(),
                resume: entry.resume,
                stack_depth: entry.stack_depth as usize,
            }),
            catch_type::BREAK => code.break_targets.push(entry.resume),
            _ => {}
        }
        if matches!(entry.kind, catch_type::RESCUE | catch_type::ENSURE) {
            code.children.push(entry.iseq.object());
            code.has_handlers = !is_kernel_loop(iseq);
        }
    }
    for instruction in body.instructions() {
        let (pc, opcode) = (instruction.pc, instruction.opcode);
        code.traceable |= opcode.traces;
        code.peeks_block_param |= opcode.name == "getblockparamproxy";
        code.children.extend(instruction.literal_block().map(Iseq::object));
        // The VM reports a hook aimed at this iseq, so until it is gone these are the interpreter's.
        // It does not report that the `:rescue` event is enabled again.
        let is_hooked = opcode.traces && (iseq.targeted_hook_count() > 0 || body.kind() == iseq_type::RESCUE);
        code.insns.push((pc, if is_hooked { Insn::Unsupported } else { instructions::decode(iseq, instruction) }));
    }
    code
}

/// `Kernel#loop` rescues only StopIteration, and reads no local to find that out.
fn is_kernel_loop(iseq: Iseq) -> bool {
    rb_iseq_path(iseq).text() == "<internal:kernel>" && rb_iseq_label(iseq).text() == "loop"
}

fn decode_params(body: IseqBody) -> Params {
    Params {
        lead: body.lead_count() as usize,
        optional_starts: body.list_optional_starts(),
        rest: body.has_param(param_flag::REST),
        post: body.post_count() as usize,
        keywords: body.list_keywords(),
        keyword_rest: body.keyword_rest_index().map(|index| index as usize),
        block: body.has_param(param_flag::BLOCK).then(|| body.block_index() as usize),
        size: body.param_size() as usize,
        spreads_array: body.spreads_array(),
        has_anonymous_rest: body.has_param(param_flag::ANONYMOUS_REST),
        has_anonymous_keyword_rest: body.has_param(param_flag::ANONYMOUS_KEYWORD_REST),
        refuses_keywords: body.has_param(param_flag::NO_KEYWORDS),
        flags_keywords: body.has_param(param_flag::RUBY2_KEYWORDS),
        ruby2_keywords_flag: Some(body.locate_param_flag(param_flag::RUBY2_KEYWORDS)),
        ignores_block: !body.has_param(param_flag::USES_BLOCK),
        refuses_block: body.has_param(param_flag::NO_BLOCK),
        forwards_all: body.has_param(param_flag::FORWARDS_ALL),
    }
}
