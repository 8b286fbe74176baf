//! Questions as wire commands: a name, its operands, then options as on the command line.

use itab_core::query::{Ask, QueryError, Question};

const ONLY: &str = "--only";
const NO_GENERATED: &str = "--no-generated";
const GENERIC: &str = "--generic";
const FOLDER: &str = "--folder";

/// How many `--only` patterns one question may have. Each is tried on every package.
const MAX_PATTERNS: usize = 1024;
const MAX_PATTERN_BYTES: usize = 64 << 10;

/// As long as a path can be. Each relative pattern gets a copy.
const MAX_FOLDER_BYTES: usize = 4096;

/// Each command, with its operands blank.
fn blank_asks() -> [Ask; 10] {
    let blank = String::new;
    [
        Ask::Check { ty: blank(), interface: blank() },
        Ask::Describe(blank()),
        Ask::Types { generic: false },
        Ask::Implementers(blank()),
        Ask::Interfaces(blank()),
        Ask::Near(blank()),
        Ask::Lost { wrapper: blank(), inner: blank() },
        Ask::Methods(blank()),
        Ask::Matrix,
        Ask::Diff(blank()),
    ]
}

/// The command that asks it, and the operands in their order on the wire.
fn layout(ask: &mut Ask) -> (&'static str, Vec<&mut String>) {
    match ask {
        Ask::Check { ty, interface } => ("CHECK", vec![ty, interface]),
        Ask::Describe(ty) => ("DESCRIBE", vec![ty]),
        Ask::Types { .. } => ("TYPES", vec![]),
        Ask::Implementers(interface) => ("IMPLEMENTERS", vec![interface]),
        Ask::Interfaces(ty) => ("INTERFACES", vec![ty]),
        Ask::Near(interface) => ("NEAR", vec![interface]),
        Ask::Lost { wrapper, inner } => ("LOST", vec![wrapper, inner]),
        Ask::Methods(ty) => ("METHODS", vec![ty]),
        Ask::Matrix => ("MATRIX", vec![]),
        Ask::Diff(baseline) => ("DIFF", vec![baseline]),
    }
}

/// Reads a request as a question. `None` means that `command` is not one of the questions.
pub fn parse(command: &[u8], args: &[&[u8]]) -> Option<Result<Question, QueryError>> {
    let ask = blank_asks().into_iter().find_map(|mut ask| {
        command.eq_ignore_ascii_case(layout(&mut ask).0.as_bytes()).then_some(ask)
    })?;
    Some(fill(ask.into(), args))
}

fn fill(mut question: Question, args: &[&[u8]]) -> Result<Question, QueryError> {
    let (command, operands) = layout(&mut question.ask);
    let invalid = |what: &str| {
        QueryError::Invalid(format!("{what} for '{}' command", command.to_lowercase()))
    };
    let mut args = args.iter().map(|arg| str::from_utf8(arg).map_err(|_| invalid("invalid UTF-8")));
    let too_few = || Err(invalid("wrong number of arguments"));
    for operand in operands {
        *operand = args.next().unwrap_or_else(too_few)?.into();
    }
    let filtered = !matches!(question.ask, Ask::Check { .. } | Ask::Describe(_) | Ask::Methods(_));
    while let Some(arg) = args.next().transpose()? {
        let (option, attached) = arg.split_once('=').map_or((arg, None), |(a, b)| (a, Some(b)));
        let mut value = || attached.map(Ok).or_else(|| args.next()).unwrap_or_else(too_few);
        // Redis users write options as bare words, in either case.
        let is = |name: &str| option.trim_start_matches('-').eq_ignore_ascii_case(&name[2..]);
        match &mut question.ask {
            _ if is(FOLDER) => question.folder = Some(value()?.into()),
            _ if filtered && is(ONLY) => question.filter.only.push(value()?.into()),
            _ if filtered && is(NO_GENERATED) && attached.is_none() => {
                question.filter.no_generated = true
            }
            Ask::Types { generic } if is(GENERIC) && attached.is_none() => *generic = true,
            _ => return Err(invalid(&format!("unexpected argument {arg:?}"))),
        }
        if question.filter.only.len() > MAX_PATTERNS {
            return Err(invalid(&format!("more than {MAX_PATTERNS} patterns")));
        }
    }
    if question.filter.only.iter().map(String::len).sum::<usize>() > MAX_PATTERN_BYTES {
        return Err(invalid(&format!("more than {MAX_PATTERN_BYTES} bytes of patterns")));
    }
    if question.folder.as_ref().is_some_and(|folder| folder.as_os_str().len() > MAX_FOLDER_BYTES) {
        return Err(invalid(&format!("a folder longer than {MAX_FOLDER_BYTES} bytes")));
    }
    Ok(question)
}

/// The request that [`parse`] reads back as `question`.
pub fn encode(question: &Question) -> Vec<String> {
    let mut ask = question.ask.clone();
    let (command, operands) = layout(&mut ask);
    let mut request = vec![command.to_owned()];
    request.extend(operands.into_iter().map(std::mem::take));
    request.extend((ask == Ask::Types { generic: true }).then(|| GENERIC.into()));
    request.extend(question.filter.no_generated.then(|| NO_GENERATED.into()));
    request.extend(question.filter.only.iter().map(|pattern| format!("{ONLY}={pattern}")));
    request.extend(question.folder.iter().map(|folder| format!("{FOLDER}={}", folder.display())));
    request
}

#[cfg(test)]
mod tests {
    use itab_core::query::Filter;

    use super::*;

    fn read(request: &[impl AsRef<str>]) -> Option<Result<Question, QueryError>> {
        let bytes: Vec<&[u8]> = request.iter().map(|arg| arg.as_ref().as_bytes()).collect();
        parse(bytes[0], &bytes[1..])
    }

    #[test]
    fn every_question_survives_the_wire() {
        for mut ask in blank_asks().into_iter().chain([Ask::Types { generic: true }]) {
            for (operand, text) in layout(&mut ask).1.into_iter().zip(["--only", "b=c"]) {
                *operand = text.into();
            }
            let question = Question { folder: Some("/a=b".into()), ..ask.into() };
            assert_eq!(read(&encode(&question)), Some(Ok(question)));
        }
    }

    #[test]
    fn options_read_in_either_style() {
        let filter = Filter { only: vec!["a/...".into(), "b".into()], no_generated: true };
        let question = Question { filter, ..Ask::Matrix.into() };
        let words = ["matrix", "ONLY", "a/...", "No-Generated", "--only", "b"];
        assert_eq!(read(&words), Some(Ok(question.clone())));
        assert_eq!(read(&encode(&question)), Some(Ok(question)));
    }

    #[test]
    fn options_are_limited_in_length() {
        let fits = |option, bytes, count| {
            let options = vec![format!("{option}={}", "x".repeat(bytes)); count];
            read(&[vec!["TYPES".to_owned()], options].concat()).unwrap().is_ok()
        };
        assert!(fits(ONLY, 64, 1024) && fits(FOLDER, 4096, 1));
        assert!(!fits(ONLY, 65, 1024) && !fits(ONLY, 1, 1025) && !fits(FOLDER, 4097, 1));
    }

    #[test]
    fn malformed_requests_name_the_fault() {
        let error = |request: &[&str]| read(request).unwrap().unwrap_err().to_string();
        assert_eq!(error(&["CHECK", "a"]), "wrong number of arguments for 'check' command");
        assert_eq!(error(&["TYPES", "--only"]), "wrong number of arguments for 'types' command");
        assert_eq!(error(&["NEAR", "a", "b"]), "unexpected argument \"b\" for 'near' command");
        assert_eq!(read(&["GET", "a"]), None);
    }
}
