//! Type descriptors, one or all.

use std::ops::Not;

use compact_str::{CompactString, format_compact};
use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::merge::{Found, MergedRow};
use super::{Answer, Cause, Field, Listing, Parameter, Place, QueryError, Question};
use crate::binary::{Flag, TypeDescriptor};
use crate::types::{Kind, Type, TypeId};
use crate::workspace::index::Role;

/// A pointer mask shows at most this many words.
const MASK_WORDS: usize = TypeDescriptor::MASK_WORDS - 1;

/// How is the type laid out in memory?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Describe {
    /// The type.
    pub ty: String,
}

impl Question for Describe {
    const NAME: &str = "describe";
    const SUMMARY: &str = "Show a type's kind, size, alignment, pointers and fields";
    const EXAMPLES: &[&str] =
        &["itab describe time.Time", "GOARCH=386 itab describe 'struct{ a bool; b int64 }'"];
    const SEARCHES: bool = false;
    type Answer = Descriptor;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Field::Type(&mut self.ty).named("type", "The type")]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let ty = context.resolve_generic(&self.ty)?;
        let position = context.types.decl(ty).and_then(|_| context.declared_at(ty));
        Ok(context.descriptor(ty, context.spell(ty), position))
    }
}

/// Which named types are there?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AllTypes {
    /// Whether to add generic types and constraints, which have no layout.
    pub generic: bool,
}

impl Question for AllTypes {
    const NAME: &str = "types";
    const SUMMARY: &str = "List every named type with its kind, size and alignment";
    const EXAMPLES: &[&str] = &["itab types --only ./... --json"];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<Descriptor>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Flag(&mut self.generic)
                .named("generic", "Also list generic types and constraints"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.merged(|_| Ok(self.generic), QueryContext::all_types)
    }
}

/// What Go's runtime knows of a type. What cannot be known is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descriptor {
    /// Its full name.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its kind.
    pub kind: Option<Kind>,
    /// Its size in bytes.
    pub size: Option<u64>,
    /// Its alignment in bytes.
    pub align: Option<u64>,
    /// How many leading bytes hold all its pointers.
    pub ptrdata: Option<u64>,
    /// Whether `==` is defined on it.
    pub comparable: Option<bool>,
    /// Whether a value sits directly in an interface's data word.
    pub direct: Option<bool>,
    /// A digit for each word of `ptrdata`: 1 for a pointer. A very long one ends in `...`.
    pub pointer_mask: Option<String>,
    /// How many methods its method set has.
    pub methods: usize,
    /// The hash in a compiled program's descriptor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<u32>,
    /// The flags in that descriptor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flags: Option<Vec<Flag>>,
    /// The fields of a struct.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldLayout>,
    /// Whether it still needs type arguments.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub generic: bool,
    /// Whether it is an interface that only a type parameter can have.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub constraint: bool,
    /// Where it is declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
    /// Why some of this cannot be known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// In a listing, the builds that have it, if the primary one does not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
}

impl MergedRow for Descriptor {
    type Key = String;

    fn key(&self) -> String {
        self.ty.clone()
    }

    fn builds_mut(&mut self) -> &mut Vec<String> {
        &mut self.builds
    }
}

/// Where a field lies in its struct. A listing has many, and most of their texts fit inline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldLayout {
    /// Its name.
    pub name: CompactString,
    /// The full name of its type.
    #[serde(rename = "type")]
    pub ty: CompactString,
    /// Its offset in bytes.
    pub offset: Option<u64>,
    /// Its size in bytes.
    pub size: Option<u64>,
}

impl Descriptor {
    /// What the compiler wrote takes the place of what follows from the type's parts.
    fn corrected_by(mut self, written: &TypeDescriptor) -> Descriptor {
        for (field, &offset) in self.fields.iter_mut().zip(&written.field_offsets) {
            field.offset = Some(offset);
        }
        Descriptor {
            size: Some(written.size),
            align: Some(written.align.into()),
            ptrdata: Some(written.ptrdata),
            direct: Some(written.has(Flag::DirectIface)),
            pointer_mask: written.pointer_mask().map(mask_digits).or(self.pointer_mask),
            hash: Some(written.hash),
            flags: Some(written.flags().collect()),
            ..self
        }
    }
}

fn mask_digits(bits: Vec<bool>) -> String {
    let digits = bits.iter().take(MASK_WORDS).map(|&pointer| if pointer { '1' } else { '0' });
    digits.chain(if bits.len() > MASK_WORDS { "..." } else { "" }.chars()).collect()
}

impl Answer for Descriptor {
    fn verdict(&self) -> Option<bool> {
        (self.cause.is_none() || self.generic).then_some(true)
    }
}

impl QueryContext<'_> {
    fn all_types(&self, generic: bool) -> Result<Vec<Found<Descriptor>>, QueryError> {
        let declared = self.index().entries.iter().filter(|entry| {
            !entry.is_alias() && self.pair_side(entry.ty).own && self.keeps(entry.ty)
        });
        let in_bodies = self.body_types().index.entries.iter();
        let in_bodies = in_bodies.filter(|entry| self.side_in_body(entry).is_some_and(|it| it.own));
        let listed = (declared.chain(in_bodies))
            .filter(|entry| generic || !(entry.generic || entry.role == Role::Constraint));
        let rows = listed.map(|entry| {
            let name = self.spell_listed(entry.ty, self.types.with_own_params(entry.ty), &[]);
            Found::new(
                entry.ty,
                self.descriptor(entry.ty, name.to_string(), self.listed_at(entry.ty)),
            )
        });
        self.rows_about(&[], rows)
    }

    fn descriptor(&self, ty: TypeId, name: String, position: Option<Place>) -> Descriptor {
        let types = self.types;
        let (layout, comparable) = (types.layout(ty), types.is_comparable(ty));
        let generic = types.is_generic(ty);
        let computed = Descriptor {
            ty: name,
            kind: types.kind(ty).ok(),
            size: layout.ok().map(|layout| layout.size),
            align: layout.ok().map(|layout| layout.align),
            ptrdata: types.ptrdata(ty).ok(),
            comparable: comparable.ok().filter(|_| !generic || layout.is_ok()),
            direct: types.is_direct(ty).ok(),
            pointer_mask: types.pointer_mask(ty, MASK_WORDS + 1).ok().map(mask_digits),
            methods: types.count_methods(ty),
            hash: None,
            flags: None,
            fields: self.fields(ty),
            generic,
            constraint: matches!(types.as_interface(ty), Ok(Some(it)) if it.is_constraint()),
            position,
            cause: layout.err().or(comparable.err()).map(|doubt| self.cause_of(doubt)),
            builds: Vec::new(),
        };
        match self.build.program().binary().and_then(|binary| binary.descriptor(ty)) {
            Some(written) => computed.corrected_by(written),
            None => computed,
        }
    }

    fn fields(&self, ty: TypeId) -> Vec<FieldLayout> {
        let types = self.types;
        let Ok(Type::Struct(fields)) = types.underlying(ty).map(|ty| types.get(ty)) else {
            return Vec::new();
        };
        let mut offsets = types.field_offsets(ty).unwrap_or_default().into_iter();
        let layouts = fields.iter().map(|field| FieldLayout {
            name: types.name_text(field.name).into(),
            ty: format_compact!("{}", types.display(field.ty)),
            offset: offsets.next(),
            size: types.layout(field.ty).ok().map(|layout| layout.size),
        });
        layouts.collect()
    }
}
