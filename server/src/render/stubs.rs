//! New methods as text that can be pasted into a Go file.

use std::io::{self, Write};

use itab_core::query::{Stubs, StubsResult};

use super::{Printable, Render, Text};

impl Render for Stubs {
    fn render(answer: &StubsResult, text: &mut Text<impl Write>) -> io::Result<()> {
        let mut paragraphs = Vec::new();
        match &answer.imports[..] {
            [] => {}
            [only] => paragraphs.push(format!("import {only}\n")),
            all => {
                let lines = String::from_iter(all.iter().map(|it| format!("\t{it}\n")));
                paragraphs.push(format!("import (\n{lines})\n"));
            }
        }
        paragraphs.extend(answer.methods.iter().map(|it| it.source.clone()));
        if !answer.problems.is_empty() {
            let mut problems = Vec::new();
            Text::new(&mut problems, false, true).reasons(&answer.problems, None)?;
            let problems = String::from_utf8_lossy(&problems);
            let lines = String::from_iter(problems.lines().map(|line| format!("// {line}\n")));
            paragraphs.push(format!("// These are left for you to mend:\n{lines}"));
        }
        paragraphs.join("\n").lines().try_for_each(|line| {
            let code = line.trim_start_matches('\t');
            writeln!(text.out, "{}{}", &line[..line.len() - code.len()], Printable(code))
        })
    }

    fn summary(answer: &StubsResult) -> Option<String> {
        let StubsResult { ty, interface, position, methods, problems, .. } = answer;
        match (methods.is_empty(), problems.is_empty(), position) {
            (true, true, _) => Some(format!("{ty} already implements {interface}")),
            (false, true, Some(at)) => {
                Some(format!("with these in {}, {ty} implements {interface}", at.path.display()))
            }
            _ => None,
        }
    }
}
