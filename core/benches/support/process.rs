//! Runs each measurement in a fresh process, as Go's global table requires, so that every
//! contender starts equally cold.

use std::collections::BTreeMap;
use std::env;
use std::process::{Command, Stdio};

use super::Result;
use super::cases::Trial;

/// Processes for each figure, of which the lowest counts.
const REPEAT: usize = 3;

/// A figure for each row that a case prints.
pub type Figures = BTreeMap<String, f64>;

/// A copy of this program, to take the arguments of [`with_case`].
pub fn own() -> Result<Command> {
    Ok(Command::new(env::current_exe()?))
}

/// If this process was started by [`own`], measures what was asked and returns true.
pub fn measure_if_asked() -> Result<bool> {
    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let ["-case", case, "-pairs", pairs, "-threads", threads] = args[..] else { return Ok(false) };
    Trial::run(case, pairs.parse()?, threads.parse()?)?;
    Ok(true)
}

/// Adds the arguments that this program and the Go one both take.
pub fn with_case(mut command: Command, case: &str, pairs: usize, threads: usize) -> Command {
    command.args(["-case", case, "-pairs", &pairs.to_string(), "-threads", &threads.to_string()]);
    command
}

/// Runs the commands in turn, a few times over, and keeps each one's lowest figures.
pub fn in_turn<const N: usize>(mut commands: [Command; N]) -> Result<[Figures; N]> {
    let mut lowest = [const { Figures::new() }; N];
    for _ in 0..REPEAT {
        for (command, lowest) in commands.iter_mut().zip(&mut lowest) {
            for row in output(command)?.lines() {
                let [name, _, _, figure] = row.split('\t').collect::<Vec<_>>()[..] else {
                    return Err(format!("{command:?} printed {row:?}").into());
                };
                let kept = lowest.entry(name.into()).or_insert(f64::INFINITY);
                *kept = kept.min(figure.parse()?);
            }
        }
    }
    Ok(lowest)
}

/// What `command` prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
