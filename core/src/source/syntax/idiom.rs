//! The library calls that ask what an assertion does.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Package `errors`, and the two that pass calls on to it.
const ERRORS: [&str; 3] = ["errors", "github.com/pkg/errors", "golang.org/x/xerrors"];

static AS: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("As"));
static TYPE_OF: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("TypeOf"));
static TYPE_FOR: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("TypeFor"));
static TYPE_ASSERT: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("TypeAssert"));

/// A call that asks at run time whether a value has a type, `T` here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Idiom {
    /// `errors.As(err, p)`, where `p` is a `*T`.
    ErrorsAs,
    /// `errors.AsType[T](err)`
    ErrorsAsType,
    /// `reflect.TypeOf((*T)(nil)).Elem()`, with any `*T` as the argument, where `T` is an interface.
    ReflectTypeOf,
    /// `reflect.TypeFor[T]()`, where `T` is an interface.
    ReflectTypeFor,
    /// `reflect.TypeAssert[T](v)`
    ReflectTypeAssert,
}

impl Idiom {
    /// The function that is called.
    pub const fn name(self) -> &'static str {
        match self {
            Idiom::ErrorsAs => "errors.As",
            Idiom::ErrorsAsType => "errors.AsType",
            Idiom::ReflectTypeOf => "reflect.TypeOf",
            Idiom::ReflectTypeFor => "reflect.TypeFor",
            Idiom::ReflectTypeAssert => "reflect.TypeAssert",
        }
    }

    /// The idiom that a function of this name would be, if it were of the right package.
    pub(crate) fn named(function: &str) -> Option<Idiom> {
        Some(match function {
            "As" => Idiom::ErrorsAs,
            "AsType" => Idiom::ErrorsAsType,
            "TypeOf" => Idiom::ReflectTypeOf,
            "TypeFor" => Idiom::ReflectTypeFor,
            "TypeAssert" => Idiom::ReflectTypeAssert,
            _ => return None,
        })
    }

    pub(crate) fn is_in(self, import_path: &str) -> bool {
        match self {
            Idiom::ErrorsAs | Idiom::ErrorsAsType => ERRORS.contains(&import_path),
            _ => import_path == "reflect",
        }
    }

    /// Searchers for the start of each function name that a file with these imports can call.
    pub(super) fn finders<'a>(
        imports: impl Iterator<Item = &'a str>,
    ) -> Vec<&'static LazyLock<Finder<'static>>> {
        let (mut errors, mut reflect) = (false, false);
        for path in imports {
            errors |= Idiom::ErrorsAs.is_in(path);
            reflect |= Idiom::ReflectTypeOf.is_in(path);
        }
        let all =
            [(errors, &AS), (reflect, &TYPE_OF), (reflect, &TYPE_FOR), (reflect, &TYPE_ASSERT)];
        all.into_iter().filter_map(|(wanted, finder)| wanted.then_some(finder)).collect()
    }
}
