//! Questions as wire commands: a name, its operands, then options as on the command line.

use std::fmt;
use std::sync::Arc;

use itab_core::query::{Baseline, Field, Parameter, Query, QueryError, Question, Viewpoint};
use itab_core::source::BodyError;

const FOLDER: &str = "folder";
const ROOT: &str = "root";

/// How many patterns one option may have. Each is tried on every package.
const MAX_PATTERNS: usize = 1024;
const MAX_PATTERN_BYTES: usize = 64 << 10;

/// As long as a path can be. Each relative pattern gets a copy.
const MAX_FOLDER_BYTES: usize = 4096;

/// The class of a question's error, which starts its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    /// A name is unknown or ambiguous.
    NoType,
    /// The answer cannot be known.
    Unknown,
    /// Anything else.
    Err,
}

impl ErrorCode {
    /// The class of `error`.
    pub fn of(error: &QueryError) -> ErrorCode {
        match error {
            QueryError::NoType { .. }
            | QueryError::Ambiguous(_)
            | QueryError::NoCommonBuild(_)
            | QueryError::NoFolder(_)
            | QueryError::Position { error: BodyError::NoFile | BodyError::NoName, .. } => {
                ErrorCode::NoType
            }
            QueryError::Unknown(_) | QueryError::Position { error: BodyError::Unknown(_), .. } => {
                ErrorCode::Unknown
            }
            _ => ErrorCode::Err,
        }
    }

    /// The code as the wire spells it.
    pub const fn as_str(self) -> &'static str {
        match self {
            ErrorCode::NoType => "NOTYPE",
            ErrorCode::Unknown => "UNKNOWN",
            ErrorCode::Err => "ERR",
        }
    }
}

/// The text of the error reply for `error`: its code, then its message.
pub(crate) fn error_reply(error: &QueryError) -> impl fmt::Display {
    fmt::from_fn(move |f| write!(f, "{} {error}", ErrorCode::of(error).as_str()))
}

/// Reads the arguments that follow a question's name.
pub fn parse<Q: Question>(arguments: &[&[u8]]) -> Result<Query<Q>, QueryError> {
    let invalid = |what: &str| QueryError::Invalid(format!("{what} for '{}' command", Q::NAME));
    let too_few = || Err(invalid("wrong number of arguments"));
    let mut words = arguments
        .iter()
        .map(|it| str::from_utf8(it).map_err(|_| invalid("invalid UTF-8")))
        .peekable();
    let folder = |path: &str| match path.len() {
        ..=MAX_FOLDER_BYTES => Ok(Some(path.into())),
        _ => Err(invalid(&format!("a folder longer than {MAX_FOLDER_BYTES} bytes"))),
    };
    let (mut query, mut viewpoint) = (Query::<Q>::default(), Viewpoint::default());
    let mut parameters = query.parameters();
    for parameter in &mut parameters {
        let mut operand = || words.next().unwrap_or_else(too_few);
        match &mut parameter.field {
            Field::Type(expression) | Field::Position(expression) => {
                **expression = operand()?.into()
            }
            Field::Baseline(baseline) => {
                **baseline = Baseline::Pairs(Arc::new(operand()?.parse()?))
            }
            Field::OptionalType(expression) => {
                let word = words.next_if(|word| word.as_ref().is_ok_and(|it| !is_option::<Q>(it)));
                **expression = word.transpose()?.map(String::from);
            }
            Field::Flag(_) | Field::Patterns(_) | Field::Count(_) => {}
        }
    }
    while let Some(word) = words.next().transpose()? {
        let (option, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let mut value = || attached.map(Ok).or_else(|| words.next()).unwrap_or_else(too_few);
        // Redis users write options as bare words, in either case.
        let is = |name: &str| option.trim_start_matches('-').eq_ignore_ascii_case(name);
        match parameters.iter_mut().find(|it| is(it.name)).map(|it| &mut it.field) {
            Some(Field::Flag(set)) if attached.is_none() => **set = true,
            Some(Field::Patterns(patterns)) => {
                patterns.push(value()?.into());
                if patterns.len() > MAX_PATTERNS {
                    return Err(invalid(&format!("more than {MAX_PATTERNS} patterns")));
                }
                if patterns.iter().map(String::len).sum::<usize>() > MAX_PATTERN_BYTES {
                    return Err(invalid(&format!(
                        "more than {MAX_PATTERN_BYTES} bytes of patterns"
                    )));
                }
            }
            Some(Field::Count(count)) => {
                let not_positive = |_| invalid(&format!("{option} needs a positive number"));
                **count = Some(value()?.parse().map_err(not_positive)?);
            }
            None if is(FOLDER) => viewpoint.folder = folder(value()?)?,
            None if is(ROOT) => viewpoint.root = folder(value()?)?,
            _ => return Err(invalid(&format!("unexpected argument {word:?}"))),
        }
    }
    Ok(Query { viewpoint, ..query })
}

/// Whether `word`, where an operand may be left out, starts the options.
fn is_option<Q: Question>(word: &str) -> bool {
    let is = |name: &str| word.split('=').next().is_some_and(|it| it.eq_ignore_ascii_case(name));
    let is_named = |it: &Parameter<'_>| match it.field {
        Field::Flag(_) | Field::Patterns(_) | Field::Count(_) => is(it.name),
        Field::Type(_) | Field::OptionalType(_) | Field::Position(_) | Field::Baseline(_) => false,
    };
    word.starts_with('-')
        || is(FOLDER)
        || is(ROOT)
        || Query::<Q>::default().parameters().iter().any(is_named)
}

/// The request whose arguments [`parse`] reads back as `query`.
pub fn encode<Q: Question>(query: &Query<Q>) -> Vec<String> {
    let mut request = vec![Q::NAME.to_uppercase()];
    for parameter in query.clone().parameters() {
        let name = parameter.name;
        match parameter.field {
            Field::Type(expression) | Field::Position(expression) => {
                request.push(std::mem::take(expression))
            }
            Field::OptionalType(expression) => {
                // A type may be called `Root`.
                let shielded =
                    |it: String| if is_option::<Q>(&it) { format!("({it})") } else { it };
                request.extend(expression.take().map(shielded));
            }
            Field::Baseline(baseline) => request.push(baseline.to_string()),
            Field::Flag(set) => request.extend(set.then(|| format!("--{name}"))),
            Field::Count(count) => request.extend(count.map(|it| format!("--{name}={it}"))),
            Field::Patterns(all) => request.extend(all.iter().map(|it| format!("--{name}={it}"))),
        }
    }
    for (name, path) in [(FOLDER, &query.viewpoint.folder), (ROOT, &query.viewpoint.root)] {
        request.extend(path.iter().map(|path| format!("--{name}={}", path.display())));
    }
    request
}

#[cfg(test)]
mod tests {
    use itab_core::query::{AllTypes, Assertions, Check, Filter, Matrix, Near};

    use super::*;

    fn read<Q: Question>(request: &[impl AsRef<str>]) -> Result<Query<Q>, QueryError> {
        let bytes: Vec<&[u8]> = request.iter().map(|arg| arg.as_ref().as_bytes()).collect();
        assert!(bytes[0].eq_ignore_ascii_case(Q::NAME.as_bytes()));
        parse(&bytes[1..])
    }

    fn survives<Q: Question>() {
        let viewpoint = Viewpoint { folder: Some("/a=b/c".into()), root: Some("/a=b".into()) };
        let mut query = Query::<Q> { viewpoint, ..Query::default() };
        assert_eq!(read(&encode(&query)), Ok(query.clone()));
        let mut texts = ["--only", "b=c"].into_iter().cycle().map(String::from);
        for parameter in query.parameters() {
            match parameter.field {
                Field::Type(expression) | Field::Position(expression) => {
                    *expression = texts.next().unwrap()
                }
                Field::OptionalType(expression) => *expression = Some("a.Only".into()),
                Field::Baseline(saved) => {
                    *saved = Baseline::Pairs(Arc::new("a.I\t*b.T".parse().unwrap()))
                }
                Field::Flag(set) => *set = true,
                Field::Count(count) => *count = 7.try_into().ok(),
                Field::Patterns(patterns) => patterns.extend(texts.by_ref().take(2)),
            }
        }
        assert_eq!(read(&encode(&query)), Ok(query));
    }

    #[test]
    fn every_question_survives_the_wire() {
        let _ = itab_core::each_question!(survives);
    }

    #[test]
    fn options_read_in_either_style() {
        let filter = Filter {
            only: vec!["a/...".into(), "b".into()],
            no_generated: true,
            ..Filter::default()
        };
        let query = Query { filter, ..Matrix.into() };
        let words = ["matrix", "ONLY", "a/...", "No-Generated", "--only", "b"];
        assert_eq!(read(&words), Ok(query.clone()));
        assert_eq!(read(&encode(&query)), Ok(query));
    }

    #[test]
    fn a_type_may_have_the_name_of_an_option() {
        let mut blank = Query::<Assertions>::default();
        for name in blank.parameters().iter().map(|it| it.name).chain([FOLDER, ROOT]) {
            let request = encode(&Assertions { target: Some(name.into()) }.into());
            let target = read::<Assertions>(&request).unwrap().question.target.unwrap();
            assert_eq!(target.trim_matches(['(', ')']), name);
        }
    }

    #[test]
    fn options_are_limited_in_length() {
        let fits = |option, bytes, count| {
            let options = vec![format!("--{option}={}", "x".repeat(bytes)); count];
            read::<AllTypes>(&[vec!["TYPES".to_owned()], options].concat()).is_ok()
        };
        assert!(fits("only", 64, 1024) && fits(FOLDER, 4096, 1));
        assert!(!fits("only", 65, 1024) && !fits("only", 1, 1025) && !fits(FOLDER, 4097, 1));
    }

    #[test]
    fn malformed_requests_name_the_fault() {
        fn error<Q: Question>(request: &[&str]) -> String {
            read::<Q>(request).unwrap_err().to_string()
        }
        assert_eq!(
            error::<Check>(&["CHECK", "a"]),
            "wrong number of arguments for 'check' command"
        );
        assert_eq!(
            error::<AllTypes>(&["TYPES", "--only"]),
            "wrong number of arguments for 'types' command"
        );
        assert_eq!(
            error::<Near>(&["NEAR", "a", "b"]),
            "unexpected argument \"b\" for 'near' command"
        );
    }
}
