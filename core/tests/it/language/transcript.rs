//! Loads source from a string, and answers questions about it that are written one to a line.

use std::fmt::Write;

use expect_test::Expect;
use itab_core::itab::{NoItab, Universe};
use itab_core::source::{NameError, Program};
use itab_core::types::{Doubt, Truth, TypeId};

pub struct Loaded {
    pub program: Program,
    pub types: Universe,
}

/// `source` is the file `p/p.go`. A line `-- q/q.go --` starts another file.
pub fn load(source: &str) -> Loaded {
    let mut files = vec![("p/p.go", String::new())];
    for line in source.lines() {
        match line.trim().strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            Some(path) => files.push((path, String::new())),
            None => writeln!(files.last_mut().unwrap().1, "{}", line.trim()).unwrap(),
        }
    }
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.trim_start())).collect();
    let program = Program::from_sources(&files);
    Loaded { types: Universe::new(program.declarations().clone()), program }
}

/// Each line of `expect` is `question => answer`, and every diagnostic follows after a `!`.
///
/// | Question | Answer |
/// |---|---|
/// | `T : I` | `yes`, `no` and the first missing method, or `unknown` |
/// | `A == B` | whether the types are identical |
/// | `methods T` | the method set, sorted |
/// | `underlying T` | the underlying type |
/// | `layout T` | size, alignment, `ptrdata` and the field offsets |
/// | `comparable T` | whether `==` is defined |
/// | `T` | the full name, or the error |
#[track_caller]
pub fn check(source: &str, expect: Expect) {
    let loaded = load(source);
    let mut transcript = String::new();
    for (question, _) in expect.data().lines().filter_map(|line| line.trim().split_once(" =>")) {
        let line = format!("{question} => {}", loaded.answer(question));
        writeln!(transcript, "{}", line.trim_end()).unwrap();
    }
    for diagnostic in loaded.program.diagnostics() {
        writeln!(transcript, "! {diagnostic}").unwrap();
    }
    expect.assert_eq(&transcript);
}

fn verdict(truth: Truth) -> Result<String, Doubt> {
    truth.map(|holds| if holds { "yes" } else { "no" }.to_owned())
}

impl Loaded {
    pub fn resolve(&self, text: &str) -> Result<TypeId, NameError> {
        self.program.resolve(&self.types, text)
    }

    pub fn answer(&self, question: &str) -> String {
        match self.ask(question) {
            Ok(Ok(answer)) => answer,
            Ok(Err(Doubt::Unreadable(_))) | Err(NameError::Unreadable { .. }) => "unknown".into(),
            Ok(Err(doubt)) => format!("unknown: {}", self.types.describe_doubt(doubt)),
            Err(error) => format!("error: {error}"),
        }
    }

    fn ask(&self, question: &str) -> Result<Result<String, Doubt>, NameError> {
        let types = &self.types;
        if let Some((ty, interface)) = question.split_once(" : ") {
            return Ok(self.satisfies(self.resolve(ty)?, self.resolve(interface)?));
        }
        if let Some((a, b)) = question.split_once(" == ") {
            return Ok(verdict(types.identical(self.resolve(a)?, self.resolve(b)?)));
        }
        Ok(match question.split_once(' ') {
            Some(("methods", ty)) => self.methods(self.resolve(ty)?),
            Some(("underlying", ty)) => {
                types.underlying(self.resolve(ty)?).map(|it| types.spell(it))
            }
            Some(("layout", ty)) => self.layout(self.resolve(ty)?),
            Some(("comparable", ty)) => verdict(types.is_comparable(self.resolve(ty)?)),
            _ => Ok(types.spell(self.resolve(question)?)),
        })
    }

    fn satisfies(&self, ty: TypeId, interface: TypeId) -> Result<String, Doubt> {
        match self.types.getitab(ty, interface) {
            Err(NoItab::Missing(index)) => {
                let method = self.types.as_interface(interface)?.unwrap().methods()[index as usize];
                Ok(format!("no {}", self.types.name_text(method.name)))
            }
            _ => verdict(self.types.satisfies(ty, interface).expect("an interface")),
        }
    }

    fn methods(&self, ty: TypeId) -> Result<String, Doubt> {
        let set = self.types.method_set(ty);
        let spelled = set.iter().map(|it| self.types.display_method(it.method).to_string());
        let mut spelled: Vec<_> = spelled.collect();
        spelled.sort();
        set.doubt().map_or(Ok(spelled.join("; ")), Err)
    }

    fn layout(&self, ty: TypeId) -> Result<String, Doubt> {
        let (layout, ptrdata) = (self.types.layout(ty)?, self.types.ptrdata(ty)?);
        let offsets = self.types.field_offsets(ty)?;
        let offsets = if offsets.is_empty() { String::new() } else { format!(" {offsets:?}") };
        Ok(format!("{} {} {ptrdata}{offsets}", layout.size, layout.align))
    }
}
