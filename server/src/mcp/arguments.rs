//! A question's parameters as a JSON schema, and a call's arguments as that question.

use itab_core::query::{Field, Parameter, Query, Question};
use rmcp::model::JsonObject;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(super) type Arguments = JsonObject;

/// Which rows of an answer are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Page {
    pub offset: usize,
    /// Without one, as many as fit the usual size of a reply.
    pub limit: Option<usize>,
}

/// A model may give a lone pattern without its brackets.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of strings")]
enum Patterns {
    One(String),
    Many(Vec<String>),
}

fn key(parameter: &Parameter<'_>) -> String {
    parameter.name.replace('-', "_")
}

pub(super) fn schema<Q: Question>() -> JsonObject {
    let (mut properties, mut required) = (JsonObject::new(), Vec::new());
    for parameter in Query::<Q>::default().parameters() {
        let mut property = match parameter.field {
            Field::Type(_) | Field::OptionalType(_) | Field::Position(_) => {
                json!({"type": "string"})
            }
            Field::Flag(_) => json!({"type": "boolean"}),
            Field::Patterns(_) => json!({"type": "array", "items": {"type": "string"}}),
            Field::Count(_) => json!({"type": "integer", "minimum": 1}),
            Field::Baseline(_) => continue,
        };
        property["description"] = parameter.help.trim_end_matches(" (repeatable)").into();
        required.extend(parameter.field.is_operand().then(|| key(&parameter)));
        properties.insert(key(&parameter), property);
    }
    for (name, help) in [
        ("limit", "How many rows to give; by default, as many as fit about 1,500 tokens"),
        ("offset", "How many rows to skip, to go on after an earlier reply"),
    ] {
        properties
            .insert(name.into(), json!({"type": "integer", "minimum": 0, "description": help}));
    }
    JsonObject::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
        ("required".into(), required.into()),
        ("additionalProperties".into(), false.into()),
    ])
}

/// Takes one argument out. A null counts as none.
fn take<T: DeserializeOwned>(arguments: &mut Arguments, key: &str) -> Result<Option<T>, String> {
    let value = arguments.remove(key).unwrap_or(Value::Null);
    serde_json::from_value(value).map_err(|error| format!("`{key}` is wrong: {error}"))
}

/// The question that `arguments` ask, or else how to ask it.
pub(super) fn read<Q: Question>(arguments: Arguments) -> Result<(Query<Q>, Page), String> {
    fill(arguments).map_err(|fault| {
        let schema = schema::<Q>();
        let is_required =
            |key: &str| schema["required"].as_array().is_some_and(|it| it.contains(&key.into()));
        let each = schema["properties"].as_object().into_iter().flatten().map(|(key, it)| {
            let need = if is_required(key) { "required" } else { "optional" };
            format!("`{key}` ({}, {need})", it["type"].as_str().unwrap_or_default())
        });
        format!("Call `{}` again with {}.\n{fault}", Q::NAME, Vec::from_iter(each).join(", "))
    })
}

fn fill<Q: Question>(mut arguments: Arguments) -> Result<(Query<Q>, Page), String> {
    let (arguments, mut query) = (&mut arguments, Query::<Q>::default());
    let offset = take(arguments, "offset")?.unwrap_or_default();
    // The listings' own limit would drop the rows that later pages need.
    let page = Page { offset, limit: take(arguments, "limit")? };
    for parameter in query.parameters() {
        let key = &key(&parameter);
        match parameter.field {
            Field::Type(operand) | Field::Position(operand) => {
                *operand = take(arguments, key)?.ok_or_else(|| format!("`{key}` is missing"))?;
            }
            Field::OptionalType(operand) => {
                *operand = take(arguments, key)?.filter(|it: &String| !it.is_empty());
            }
            Field::Flag(set) => *set = take(arguments, key)?.unwrap_or_default(),
            Field::Patterns(patterns) => match take(arguments, key)? {
                Some(Patterns::One(pattern)) => patterns.push(pattern),
                Some(Patterns::Many(all)) => *patterns = all,
                None => {}
            },
            Field::Count(count) => *count = take(arguments, key)?,
            Field::Baseline(_) => {}
        }
    }
    match arguments.keys().next() {
        Some(unknown) => Err(format!("there is no argument `{unknown}`")),
        None => Ok((query, page)),
    }
}
