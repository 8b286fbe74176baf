//! The itabs of a large compiled program: itab beside `go tool nm`, which needs its symbols.

use std::process::Command;

use crate::Result;
use crate::corpus::variable;
use crate::row::Row;
use crate::source::in_turn;

pub fn itabs() -> Result {
    let program = variable("LARGE_PROGRAM");
    let (mut nm, mut itab) = (Command::new("go"), Command::new(env!("CARGO_BIN_EXE_itab")));
    nm.args(["tool", "nm", &program]);
    itab.args(["itabs", "--binary", &program]);

    // This also has `go` build `nm`, which it does on first use.
    let count = |command: &mut Command, mark: &str| -> Result<usize> {
        Ok(String::from_utf8(command.output()?.stdout)?.matches(mark).count())
    };
    let (theirs, ours) = (count(&mut nm, " go:itab.")?, count(&mut itab, "\n")?);
    if theirs != ours || ours == 0 {
        return Err(format!("nm finds {theirs} itabs, and itab {ours}").into());
    }
    let [nm, itab] = in_turn([nm, itab], "", 11)?;
    let work = &format!("{ours} itabs of {} MB", std::fs::metadata(&program)?.len() / 1_000_000);
    let (theirs, ours) = (nm.cpu_ms, itab.cpu_ms);
    println!("{}", Row { work, peer: "go tool nm", theirs, ours, unit: "CPU ms", target: 2.0 });
    Ok(())
}
