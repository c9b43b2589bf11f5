//! Times programs under each engine, and prints a Markdown table.

mod programs;

use anyhow::{Context, Result, ensure};
use programs::Program;
use std::process::Command;
use std::time::{Duration, Instant};
use xtask::{Profile, TestRunner, capture, root};

/// A loop that the optimizer removes whole must not dominate the mean.
const RATIO_CAP: f64 = 10.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, directories, or parts of the names of programs in benches/. The default is all but the applications
    programs: Vec<String>,
    /// How long to run each program under each engine [default: 4, or 20 if it warms up slowly]
    #[arg(long)]
    seconds: Option<u16>,
    /// Time the whole process over this many iterations, start-up and warm-up included
    #[arg(long, value_name = "ITERATIONS", conflicts_with = "seconds", value_parser = clap::value_parser!(u32).range(1..))]
    whole: Option<u32>,
    /// How many processes to take the median of
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Leave out the interpreter and ZJIT
    #[arg(long)]
    only_yjit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Engine {
    Interpreter,
    Zjit,
    Yjit,
    Tancho,
}

impl Engine {
    fn name(self) -> &'static str {
        ["Interpreter", "ZJIT", "YJIT", "Tancho"][self as usize]
    }

    fn command(self, runner: &TestRunner, compiles_at_once: bool) -> Command {
        let options: &[&str] = match self {
            Self::Tancho => return runner.command(),
            Self::Interpreter => &[],
            Self::Zjit => &["--zjit", "--zjit-call-threshold=2"],
            Self::Yjit => &["--yjit", "--yjit-call-threshold=1"],
        };
        let mut command = runner.ruby.command();
        command.args(options.iter().take(1 + usize::from(compiles_at_once)));
        command
    }
}

struct Measurement {
    seconds: f64,
    peak_kib: u64,
    checksum: String,
}

pub fn run(profile: Profile, arguments: Arguments) -> Result<()> {
    use Engine::*;
    let programs = programs::find(&arguments.programs)?;
    let runner = TestRunner::prepare(profile, Duration::from_secs(300 + u64::from(arguments.seconds.unwrap_or(0))))?;
    let others: &[Engine] = if arguments.only_yjit { &[] } else { &[Interpreter, Zjit] };
    let engines = [others, &[Yjit, Tancho]].concat();

    let mut headings: Vec<_> = engines.iter().map(|engine| format!("{} ms", engine.name())).collect();
    let peers: Vec<_> = [Yjit, Zjit].into_iter().filter(|peer| engines.contains(peer)).collect();
    headings.extend(peers.iter().map(|peer| format!("Speed over {}", peer.name())));
    headings.extend(peers.iter().chain(&[Tancho]).map(|engine| format!("{} MB", engine.name())));
    let print_row = |name: &str, cells: &[String]| {
        let cells = cells.iter().zip(&headings).map(|(cell, heading)| format!(" {cell:>0$} |", heading.len()));
        println!("| {name:<20} |{}", cells.collect::<String>());
    };
    print_row("Program", &headings);
    print_row("---", &vec!["--:".into(); headings.len()]);
    let (mut over_yjit, mut over_faster) = (Vec::new(), Vec::new());
    for program in &programs {
        let results = measure_each(&runner, &engines, program, &arguments)?;
        let find = |engine: &Engine| results[engines.iter().position(|it| it == engine)?].as_ref();
        let get_ratio = |peer: &Engine| Some(find(peer)?.seconds / find(&Tancho)?.seconds);
        let milliseconds =
            |it: &Measurement| format!("{:.*}", if it.seconds < 0.001 { 3 } else { 1 }, it.seconds * 1e3);
        let times = engines.iter().map(|engine| find(engine).map(milliseconds));
        let ratios = peers.iter().map(|peer| get_ratio(peer).map(|ratio| format!("{ratio:.2}x")));
        let peaks = peers.iter().chain(&[Tancho]).map(|engine| find(engine).map(|it| (it.peak_kib / 1024).to_string()));
        let cells: Vec<_> = times.chain(ratios).chain(peaks).map(|cell| cell.unwrap_or("failed".into())).collect();
        print_row(&program.name, &cells);
        over_yjit.extend(get_ratio(&Yjit));
        over_faster.extend(peers.iter().filter_map(get_ratio).min_by(f64::total_cmp));
    }
    println!("\nThe mean is {:.2}x YJIT.", compute_mean(&over_yjit));
    if peers.contains(&Zjit) {
        println!("Against the faster of YJIT and ZJIT on each program, it is {:.2}x.", compute_mean(&over_faster));
    }
    Ok(())
}

/// The geometric mean of `ratios`, each of which counts as at most [`RATIO_CAP`].
fn compute_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.min(RATIO_CAP).ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// The median round of each engine, which run alternately. Only ZJIT may fail, or give another result than the first.
fn measure_each(
    runner: &TestRunner,
    engines: &[Engine],
    program: &Program,
    arguments: &Arguments,
) -> Result<Vec<Option<Measurement>>> {
    let mut rounds: Vec<Vec<Measurement>> = engines.iter().map(|_| Vec::new()).collect();
    let mut expected = None;
    for (index, &engine) in (0..arguments.rounds).flat_map(|_| engines.iter().enumerate()) {
        let result = measure(runner, engine, program, arguments).and_then(|result| {
            ensure!(result.checksum == *expected.get_or_insert(result.checksum.clone()), "its result differs");
            Ok(result)
        });
        if engine != Engine::Zjit || result.is_ok() {
            rounds[index].push(result.with_context(|| format!("{} failed under {}", program.name, engine.name()))?);
        }
    }
    let median = |mut all: Vec<Measurement>| {
        all.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        (all.len() == usize::from(arguments.rounds)).then(|| all.swap_remove(all.len() / 2))
    };
    Ok(rounds.into_iter().map(median).collect())
}

fn measure(runner: &TestRunner, engine: Engine, program: &Program, arguments: &Arguments) -> Result<Measurement> {
    let mut command = engine.command(runner, program.is_called_rarely() && arguments.whole.is_none());
    command.arg("-I").arg(root().join("benches/harness")).arg(std::path::absolute(&program.path)?);
    let seconds = arguments.seconds.unwrap_or(if program.warms_slowly() { 20 } else { 4 });
    match arguments.whole {
        Some(iterations) => command.env("WORKLOAD_SECONDS", "0").env("WORKLOAD_ITERATIONS", iterations.to_string()),
        None => command.env("WORKLOAD_SECONDS", seconds.to_string()),
    };
    let start = Instant::now();
    let output = capture(&mut command, runner.timeout)?;
    let whole = arguments.whole.map(|_| start.elapsed().as_secs_f64());
    // Tancho says so when it does not start, and the time would then be the interpreter's.
    ensure!(output.succeeded() && !output.stderr.contains("tancho:"), "{output}");
    let report: Vec<_> = output.stdout.lines().last().unwrap_or_default().split(' ').collect();
    let [median, peak, checksum] = report[..] else { anyhow::bail!("it never called `workload`\n{output}") };
    Ok(Measurement { seconds: whole.unwrap_or(median.parse()?), peak_kib: peak.parse()?, checksum: checksum.into() })
}
