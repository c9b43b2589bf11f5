//! What the interpreter has observed at one instruction.

use smallvec::SmallVec;
use tancho_hir::Object;
use tancho_hir::host::{Failures, Profile, ProfiledType, Sample};
use tancho_hir::ir::ExitReason;

/// How many runs of an instruction are recorded before it goes back to full speed.
const RUNS: u8 = 24;
/// How many types are distinguished at one operand.
const MAX_TYPES: usize = 5;
/// How many names are distinguished at a `send`.
const MAX_NAMES: usize = 16;

#[derive(Debug)]
pub struct Site {
    samples: SmallVec<Sample, 1>,
    /// The next unit ID when it last observed a new type.
    changed_at: u32,
    failures: Failures,
    runs_left: u8,
    megamorphic: bool,
}

impl Default for Site {
    fn default() -> Self {
        Self {
            samples: SmallVec::new(),
            changed_at: 0,
            failures: Failures::default(),
            runs_left: RUNS,
            megamorphic: false,
        }
    }
}

impl Site {
    pub fn needs_samples(&self) -> bool {
        self.runs_left > 0
    }

    pub fn reopen(&mut self) {
        self.runs_left = RUNS;
    }

    /// Records one run, and returns whether one of `operands` had a new type.
    pub fn record(&mut self, operands: &[ProfiledType], now: u32) -> bool {
        self.runs_left = self.runs_left.saturating_sub(1);
        let changes =
            (0..).zip(operands).filter(|(operand, observed)| self.record_operand(*operand, **observed)).count();
        if changes > 0 {
            self.changed_at = now;
        }
        changes > 0
    }

    fn record_operand(&mut self, operand: u8, mut observed: ProfiledType) -> bool {
        let type_count = self.samples.iter().filter(|sample| sample.operand == operand).count();
        let find_sample = |samples: &[Sample], observed| {
            samples.iter().position(|it| it.operand == operand && it.observed == observed)
        };
        let limit = if observed.value_profile.is_static_symbol() { MAX_NAMES } else { MAX_TYPES };
        if type_count >= limit && find_sample(&self.samples, observed).is_none() {
            // Shapes and value profiles are widened to classes, and the classes of an argument to its kinds.
            observed = ProfiledType { shape: None, value_profile: Object::FALSE, ..observed };
            let mut classes: SmallVec<_, 16> =
                self.samples.iter().filter(|it| it.operand == operand).map(|it| it.observed.class).collect();
            classes.push(observed.class);
            classes.sort_unstable();
            classes.dedup();
            match (classes.len() > MAX_TYPES, operand) {
                (true, 0) => return !std::mem::replace(&mut self.megamorphic, true),
                (true, _) => observed.class = Object::FALSE,
                (false, _) => {}
            }
        }
        let index_found = find_sample(&self.samples, observed);
        match index_found {
            Some(index) => self.samples[index].count = self.samples[index].count.saturating_add(1),
            None => self.samples.push(Sample { observed, operand, count: 1 }),
        }
        index_found.is_none()
    }

    /// Records exits from the unit `built_at`, so that the next version does not repeat them.
    pub fn record_failure(&mut self, reason: ExitReason, guards: u32, built_at: u32) {
        if !reason.is_cured_by_profiling() || self.changed_at <= built_at {
            self.failures.reasons |= reason.bit();
            self.failures.guards |= guards;
        }
    }

    pub fn summary(&self) -> Profile {
        let mut samples: SmallVec<_, _> = self.samples.iter().copied().collect();
        samples.sort_by_key(|sample: &Sample| std::cmp::Reverse(sample.count));
        Profile { samples, megamorphic: self.megamorphic, is_profiled: false, failures: self.failures }
    }

    /// Removes dead objects from the samples. Their successors are likely to die too, and a sample without a class has
    /// them take the fallback, so that code is not compiled anew for each.
    pub fn forget(&mut self, is_dead: impl Fn(Object) -> bool) {
        if !self.references().any(&is_dead) {
            return;
        }
        for mut sample in std::mem::take(&mut self.samples) {
            let [class, value_profile] = sample.observed.references();
            if is_dead(class) {
                sample.observed.class = Object::FALSE;
            }
            if is_dead(value_profile) {
                sample.observed.value_profile = Object::FALSE;
            }
            if !self.samples.iter().any(|kept| (kept.operand, kept.observed) == (sample.operand, sample.observed)) {
                self.samples.push(sample);
            }
        }
    }

    pub fn references(&self) -> impl Iterator<Item = Object> {
        self.samples.iter().flat_map(|sample| sample.observed.references())
    }
}
