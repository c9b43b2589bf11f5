//! Builds HIR on Ruby's thread, and submits it as a job.

use super::compiler::{CompileError, Job, Outcome, catch_panics};
use super::queue;
use crate::code::unit::{Details, Unit, UnitId};
use crate::diagnostics::dump::{Dump, Format};
use crate::options::Stress;
use crate::state::memory::estimate_function_bytes;
use crate::stats::Event;
use crate::{EntryKind, IseqPayload, Jit};
use anyhow::{Context as _, Result};
use std::rc::Rc;
use std::time::Instant;
use tancho_hir::ir::Function;
use tancho_hir::{Object, Request};

impl Jit {
    /// Builds the HIR and starts its dump in `formats`. Nothing keeps the function's references alive afterwards.
    fn build(&self, kind: EntryKind, request: Request, formats: &[Format]) -> Result<(Function, Dump), CompileError> {
        let request = Request {
            no_loop_peeling: self.options.disabled_passes.contains(&tancho_hir::LOOP_PEELING_NAME),
            ..request
        };
        self.build_roots.set([request.iseq, request.method.unwrap_or(Object::FALSE)]);
        let needs_title = request.with_names || self.options.perf;
        let title = needs_title.then(|| self.title(request.iseq, kind));
        let built = self.query_host(|host| {
            catch_panics(|| {
                let mut function = tancho_hir::build(host, request);
                function.names.shows_guard_sources = true;
                let dump = title.map(|title| Dump::new(host, &function, &title, formats));
                Ok((function, dump.unwrap_or_default()))
            })
        });
        self.build_roots.take();
        built
    }

    /// Builds the HIR now, and has the rest done in the background unless told otherwise.
    pub(crate) fn compile(&self, payload: &IseqPayload, kind: EntryKind, request: Request) {
        let start = Instant::now();
        let request = Request {
            with_names: !self.options.dump.is_empty(),
            inline_everything: self.options.stress.contains(&Stress::Inline),
            random_exits: self.options.stress.contains(&Stress::Exits),
            ..request
        };
        match self.build(kind, request, &self.options.dump) {
            Ok((function, dump)) => self.start_job(payload, kind, function, dump),
            Err(error) => self.fail(payload, error),
        }
        self.record_pause(start);
    }

    pub(crate) fn record_pause(&self, start: Instant) {
        let pause = start.elapsed().as_nanos() as u64;
        let mut stats = self.stats.borrow_mut();
        stats.pause_time_ns += pause;
        stats.longest_pause_ns = stats.longest_pause_ns.max(pause);
        stats.compile_time_ns += pause;
    }

    fn start_job(&self, payload: &IseqPayload, kind: EntryKind, mut function: Function, dump: Dump) {
        let details = Details {
            references: std::mem::take(&mut function.references).into(),
            assumptions: function.assumptions().collect(),
            ..Details::default()
        };
        let id = self.next_unit.replace(self.next_unit.get() + 1);
        self.assumptions.borrow_mut().add(id, &details.assumptions);
        let unit = Rc::new(Unit::new(id, payload.iseq, kind, details));
        self.units.borrow_mut().insert(id, unit.clone());
        payload.units.borrow_mut().push(unit.clone());
        self.vm.references_changed(payload.iseq);

        self.stress_gc();
        let bytes = estimate_function_bytes(&function);
        self.submit(Job::for_unit(&unit, function, dump), bytes);
    }

    /// Runs or queues `job`, whose input takes `bytes`.
    pub(crate) fn submit(&self, job: Job, bytes: usize) {
        if self.options.sync {
            self.receive(Outcome { time: std::time::Duration::ZERO, ..self.compiler.run(job) });
        } else {
            self.job_bytes.borrow_mut().insert(job.unit, bytes);
            self.queued_bytes.update(|total| total + bytes);
            queue::submit(&self.compiler, job);
        }
    }

    pub(crate) fn stress_gc(&self) {
        // A large program gets about as many of these as a small one.
        const UNITS_PER_INTERVAL: UnitId = 50;
        let interval = 1 + self.next_unit.get() / UNITS_PER_INTERVAL;
        if self.options.stress.contains(&Stress::Gc) && self.random().is_multiple_of(interval) {
            self.vm.verify_heap();
        }
    }

    /// Compiles a method or block just to show one stage of it.
    pub fn dump(&self, iseq: Object, format: Format) -> Result<String> {
        let request = Request { iseq, with_names: true, ..Request::default() };
        let (function, dump) = self.build(EntryKind::Call, request, &[format])?;
        let unit = Unit::new(0, iseq, EntryKind::Call, Details::default());
        let job = Job::for_unit(&unit, function, dump);
        let compiled = self.compiler.run(job).result.context("the compile was dropped")??;
        Ok(compiled.dump.texts.into_iter().map(|(_, text)| text).collect())
    }

    pub(crate) fn fail(&self, payload: &IseqPayload, error: CompileError) {
        payload.is_refused.set(true);
        match error {
            CompileError::Internal(message) => self.record_compile_error(self.location(payload.iseq, 0), message),
            _ => self.stats.borrow_mut().too_large_count += 1,
        }
    }

    pub(crate) fn record_compile_error(&self, location: String, message: String) {
        let mut stats = self.stats.borrow_mut();
        stats.compile_error_count += 1;
        stats.record_event(Event::CompileError, location, message);
    }
}
