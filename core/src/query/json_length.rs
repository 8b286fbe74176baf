//! Measures a row without writing it, which takes a fraction of the time.

use std::fmt::{self, Display, Write};

use serde::ser::{self, Serialize, Serializer};

/// The least that `value` takes as JSON: no text needs escapes, and each number has one digit.
pub(super) fn json_length(value: &impl Serialize) -> usize {
    let mut length = Length(0);
    // A value that cannot be serialised is refused when it is written.
    value.serialize(&mut length).map_or(0, |()| length.0)
}

struct Length(usize);

impl Length {
    fn add(&mut self, bytes: usize) -> fmt::Result {
        self.0 += bytes;
        Ok(())
    }

    /// Counts a bracket. Each element counts the comma or the bracket that follows it.
    fn open(&mut self) -> Result<&mut Self, fmt::Error> {
        self.add(1).map(|()| self)
    }
}

impl Write for Length {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add(text.len())
    }
}

macro_rules! methods {
    ($result:ty, |$it:ident| $body:expr; $($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> $result {
            let $it = self;
            $body
        }
    )*};
}

impl Serializer for &mut Length {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! { fmt::Result, |it| it.add(1);
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_f32(f32) serialize_f64(f64) serialize_char(char) serialize_bytes(&[u8])
    }

    methods! { fmt::Result, |it| it.add("null".len());
        serialize_bool(bool) serialize_none() serialize_unit() serialize_unit_struct(&str)
    }

    methods! { Result<Self, fmt::Error>, |it| it.open();
        serialize_seq(Option<usize>) serialize_tuple(usize) serialize_tuple_struct(&str, usize)
        serialize_map(Option<usize>) serialize_struct(&str, usize)
        serialize_tuple_variant(&str, u32, &str, usize)
        serialize_struct_variant(&str, u32, &str, usize)
    }

    fn serialize_str(self, text: &str) -> fmt::Result {
        self.add(text.len() + 2)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> fmt::Result {
        write!(self, "\"{value}\"")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> fmt::Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, _: &str, value: &T) -> fmt::Result
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self)
    }
}

macro_rules! aggregates {
    ($($kind:ident: $($method:ident($($key:ident)?))*;)*) => {$(
        impl ser::$kind for &mut Length {
            type Ok = ();
            type Error = fmt::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &str,)? value: &T) -> fmt::Result {
                self.0 += 1 $(+ $key.len() + r#""":"#.len())?;
                value.serialize(&mut **self)
            })*

            fn end(self) -> fmt::Result {
                Ok(())
            }
        }
    )*};
}

aggregates! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(key);
    SerializeStructVariant: serialize_field(key);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::{ImplementerKind, Mismatch, Pair, Place, Problem, Reason};

    #[test]
    fn plain_rows_measure_as_their_json() {
        let place = Place { path: "a/b.go".into(), line: 12, column: 3 };
        let pair = Pair {
            interface: "io.Reader".into(),
            ty: "*a.T[int]".into(),
            position: Some(place.clone()),
            bindings: Some([("E".into(), "int".into())].into()),
            asserted_at: vec![place.clone(), place],
            kind: Some(ImplementerKind::Embedder),
            ..Pair::default()
        };
        let problem = Problem {
            method: Some("Read".into()),
            reason: Reason::WrongCase,
            position: None,
            have: None,
            want: "Read()".into(),
            want_position: None,
            via: Vec::new(),
            fix: None,
        };
        let row = (Mismatch { pair, problems: vec![problem] }, 7, true, None::<u8>);
        assert_eq!(json_length(&row), serde_json::to_string(&row).unwrap().len());
    }
}
