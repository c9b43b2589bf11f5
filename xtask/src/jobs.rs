//! What the commands that run outside test suites share: the build under test, and running several suites at once.

use anyhow::{Result, ensure};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;
use xtask::{Profile, Ruby, TestRunner};

#[derive(clap::Args)]
pub struct JobArguments {
    /// How many suites run at once [default: the number of cores]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// The directory with the tancho.rb to test, instead of building one
    #[arg(long, value_name = "DIRECTORY")]
    pub lib: Option<PathBuf>,
}

impl JobArguments {
    pub fn prepare_runner(&self, profile: Profile, timeout_seconds: u64) -> Result<TestRunner> {
        let timeout = Duration::from_secs(timeout_seconds);
        let Some(directory) = &self.lib else { return TestRunner::prepare(profile, timeout) };
        ensure!(directory.join("tancho.rb").is_file(), "--lib {} has no tancho.rb", directory.display());
        Ok(TestRunner { ruby: Ruby::find()?, library: directory.canonicalize()?, timeout })
    }

    /// Calls `run_job` for each of `jobs` on a pool of threads, and returns the sum of its results.
    pub fn sum_in_parallel<T>(
        &self,
        jobs: impl Iterator<Item = T> + Send,
        run_job: impl Fn(T) -> Result<usize> + Sync,
    ) -> Result<usize> {
        let queue = Mutex::new(jobs);
        let take_job = || queue.lock().expect("no thread panics while it holds the queue").next();
        let run_jobs = || std::iter::from_fn(take_job).map(&run_job).sum::<Result<usize>>();
        let thread_count = self.jobs.map_or_else(thread::available_parallelism, Ok)?.get();
        thread::scope(|scope| {
            let workers: Vec<_> = (0..thread_count).map(|_| scope.spawn(run_jobs)).collect();
            workers.into_iter().map(|worker| worker.join().expect("a worker panicked")).sum()
        })
    }
}
