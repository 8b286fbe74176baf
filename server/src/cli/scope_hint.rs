//! Says which option keeps a name from being loaded.

use itab_core::query::QueryError;
use itab_core::source::Config;
use itab_core::workspace::Needs;

use super::args::Common;
use super::load;
use super::outcome::Error;

/// A change of options that loads more.
struct Remedy {
    advice: &'static str,
    applies: fn(&Config) -> bool,
    apply: fn(&mut Config),
}

const TARGET: [&str; 2] = ["GOOS", "GOARCH"];

/// Helps only with patterns, and so is never one of several remedies.
const ADD_TESTS: Remedy = Remedy {
    advice: "add --tests",
    applies: |config| !config.patterns.is_empty() && !config.tests,
    apply: |config| config.tests = true,
};

const WIDENINGS: [Remedy; 5] = [
    Remedy {
        advice: "drop --no-tests",
        applies: |it| it.no_tests,
        apply: |it| it.no_tests = false,
    },
    Remedy {
        advice: "drop --platform",
        applies: |it| !it.platforms.is_empty(),
        apply: |it| it.platforms.clear(),
    },
    Remedy {
        advice: "unset GOOS and GOARCH",
        applies: |_| {
            TARGET.iter().any(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty()))
        },
        apply: |it| it.env.extend(TARGET.map(|name| (name.into(), String::new()))),
    },
    Remedy {
        advice: "drop --tags",
        applies: |it| !it.tags.is_empty(),
        apply: |it| it.tags.clear(),
    },
    Remedy {
        advice: "drop -p",
        applies: |it| !it.patterns.is_empty(),
        apply: |it| it.patterns.clear(),
    },
];

/// `error` with its remedy, if it is about a name that a wider load has.
pub fn explain(error: Error, common: &Common) -> Error {
    match &error {
        Error::Query(QueryError::NoType { name, .. }) if common.server.is_none() => {
            let remedy = remedy(name, &common.source.clone().into());
            remedy.map(|remedy| Error::LeftOut { name: name.clone(), remedy }).unwrap_or(error)
        }
        _ => error,
    }
}

/// A mistyped name costs one more load, and one that is left out a few.
fn remedy(name: &str, config: &Config) -> Option<String> {
    let brings_it_in = |remedies: &[&Remedy]| {
        let mut wider = config.clone();
        remedies.iter().for_each(|remedy| (remedy.apply)(&mut wider));
        let needs = Needs { expressions: vec![name], ..Needs::default() };
        load::load(wider, &needs).is_ok_and(|snapshot| {
            matches!(
                snapshot.resolve_together(&[name]),
                Ok(_) | Err(QueryError::Ambiguous(_) | QueryError::Generic(_))
            )
        })
    };
    let mut needed = Vec::from_iter(WIDENINGS.iter().filter(|it| (it.applies)(config)));
    if needed.is_empty() || !brings_it_in(&needed) {
        return None;
    }
    if (ADD_TESTS.applies)(config) && brings_it_in(&[&ADD_TESTS]) {
        return Some(ADD_TESTS.advice.into());
    }
    for index in (0..needed.len()).rev() {
        let others = [&needed[..index], &needed[index + 1..]].concat();
        if !others.is_empty() && brings_it_in(&others) {
            needed = others;
        }
    }
    Some(Vec::from_iter(needed.iter().map(|it| it.advice)).join(" and "))
}
