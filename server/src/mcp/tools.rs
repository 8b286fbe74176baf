//! Which questions are tools, and how a model is told to choose among them.

use itab_core::query::{
    Assertions, Audit, Check, Implementers, Interfaces, Lost, Near, QueryError, Stubs,
};
use rmcp::model::{self, CallToolResult, JsonObject, ToolAnnotations};

use super::arguments::{self, Arguments};
use super::reply::{self, Call};
use crate::render::Render;

pub(super) const INSTRUCTIONS: &str = "\
Answers questions about Go interfaces as the compiler would, for the whole repository: every \
module, test and platform, with dependencies and the standard library. Prefer it to searching \
text, since Go types do not name the interfaces that they implement. Each call sees every file \
saved before it. Name a type as `store.Store`, `*net/http.Server`, `List[int]` or \
`interface{ Close() error }`, or give `FILE:LINE`; any name in a reply can be passed back.";

/// Every tool takes room in a model's context, and makes its choice harder.
const MAX_TOOLS: usize = 8;
const _: () = assert!(TOOLS.len() <= MAX_TOOLS);

pub(super) const TOOLS: &[Tool] = &[
    tool::<Implementers>(
        "List the types that implement a Go interface, with their places, the project's own \
         first. Use it before you change an interface, or to find the code that a call through \
         one can run: `Interface.Method`, or the call's position, lists the methods.",
    ),
    tool::<Check>(
        "Say whether one Go type implements one interface, and if not, every reason with its \
         place and fix. Use it after an edit, or on a \"does not implement\" error, where the \
         compiler gives only the first reason. `T` and `*T` are different types.",
    ),
    tool::<Interfaces>(
        "List the interfaces that a Go type implements. Use it before you rename, remove or \
         change a method, to see what may depend on it. Ask about `*T` to count pointer methods.",
    ),
    tool::<Near>(
        "List the types that almost implement a Go interface, and what each lacks. Use it when \
         a type is missing from `implementers`, or after you change an interface, to find the \
         types that are left to update.",
    ),
    tool::<Stubs>(
        "Give Go source for the methods that a type lacks of an interface, in the type's own \
         style, and the imports to add. Use it to start implementing an interface. It writes no \
         file: put the source in the file that the reply names.",
    ),
    tool::<Assertions>(
        "List type assertions and type switch cases: the project's own, or with `type`, all \
         that ask for it, in dependencies too. Use it to learn whether a method is looked for \
         at run time, where the compiler would not notice its loss.",
    ),
    tool::<Audit>(
        "Find faults that the Go compiler cannot see: assertions that no type passes, methods \
         in the wrong letter case, and unreachable or missing cases. Use it after you rename or \
         remove a method, and before you finish a change.",
    ),
    tool::<Lost>(
        "List the interfaces that a wrapper type hides of the type that it wraps, as a \
         ResponseWriter's wrapper hides http.Flusher. Use it when you write such a wrapper.",
    ),
];

/// A question, as a tool of the same name and parameters.
pub(super) struct Tool {
    pub name: &'static str,
    description: &'static str,
    schema: fn() -> JsonObject,
    /// Fails with what to tell the caller.
    pub call: fn(Arguments, &Call) -> Result<CallToolResult, String>,
}

const fn tool<Q: Render>(description: &'static str) -> Tool {
    Tool { name: Q::NAME, description, schema: arguments::schema::<Q>, call: call::<Q> }
}

impl Tool {
    pub fn listing(&self) -> model::Tool {
        model::Tool::new(self.name, self.description, (self.schema)())
            .annotate(ToolAnnotations::new().read_only(true).open_world(false))
    }
}

fn call<Q: Render>(arguments: Arguments, call: &Call) -> Result<CallToolResult, String> {
    let Call { snapshot, budget, .. } = call;
    let (query, page) = arguments::read::<Q>(arguments)?;
    let answer = snapshot.answer_within(&query, budget).map_err(|error| {
        let error = snapshot.with_suggestions(error);
        let warning = snapshot.warnings().first().map(|it| format!("\nwarning: {it}"));
        format!("{}\n{error}{}", advice(&error), warning.unwrap_or_default())
    })?;
    reply::success::<Q>(&answer, page, call).map_err(|error| error.to_string())
}

/// How to ask again. It comes first, since a long message loses its end.
fn advice(error: &QueryError) -> &'static str {
    match error {
        QueryError::Ambiguous(_) => "Call again with one of these full names.",
        QueryError::NoType { suggestions, .. } if !suggestions.is_empty() => {
            "Call again with the name of a declared type."
        }
        QueryError::Generic(_) => "Call again with type arguments, as in `List[int]`.",
        QueryError::Unknown(_) => {
            "The source does not settle this. Mend the cause, and call again."
        }
        QueryError::NotInterface { .. } => "Call again with an interface as `interface`.",
        _ => {
            "Call again with other operands. A type is written as `store.Store`, \
             `*net/http.Server` or `interface{ Close() error }`."
        }
    }
}
