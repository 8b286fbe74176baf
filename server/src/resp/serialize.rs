//! Writes any [`Serialize`] value as a reply, in the shape that JSON gives it.

use std::fmt::{Display, Write};

use serde::ser::{self, Serialize, Serializer};

use super::ReplyWriter;

/// A value refused to be serialized.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SerializeError(String);

impl ser::Error for SerializeError {
    fn custom<T: Display>(message: T) -> Self {
        SerializeError(message.to_string())
    }
}

type Done = Result<(), SerializeError>;

impl<'a> ReplyWriter<'a> {
    /// Writes `value` as one reply. On an error nothing is written.
    pub fn serialize(&mut self, value: &impl Serialize) -> Done {
        let start = self.out.len();
        value.serialize(&mut *self).inspect_err(|_| self.out.truncate(start))
    }

    fn open<'w>(&'w mut self, header: Header<'a>, promised: usize) -> Aggregate<'w, 'a> {
        let start = self.out.len();
        header(self, promised);
        Aggregate { start, body: self.out.len(), writer: self, header, promised, count: 0 }
    }

    /// Starts the map of one entry that stands for an enum's variant.
    fn variant(&mut self, name: &str) -> &mut Self {
        self.map(1);
        self.bulk(name.as_bytes());
        self
    }
}

type Header<'a> = fn(&mut ReplyWriter<'a>, usize);

/// An array or map in the making. Its header is mended if the length was not known in advance.
pub struct Aggregate<'w, 'a> {
    writer: &'w mut ReplyWriter<'a>,
    header: Header<'a>,
    start: usize,
    body: usize,
    promised: usize,
    count: usize,
}

impl Aggregate<'_, '_> {
    fn element(&mut self, value: &(impl Serialize + ?Sized)) -> Done {
        self.count += 1;
        value.serialize(&mut *self.writer)
    }

    fn close(self) -> Done {
        if self.count != self.promised {
            let end = self.writer.out.len();
            (self.header)(self.writer, self.count);
            let header = self.writer.out.split_off(end);
            self.writer.out.splice(self.start..self.body, header);
        }
        Ok(())
    }
}

macro_rules! scalars {
    ($($method:ident($value:ident: $ty:ty) => $write:ident($argument:expr);)*) => {$(
        fn $method(self, $value: $ty) -> Done {
            self.$write($argument);
            Ok(())
        }
    )*};
}

impl<'w, 'a> Serializer for &'w mut ReplyWriter<'a> {
    type Ok = ();
    type Error = SerializeError;
    type SerializeSeq = Aggregate<'w, 'a>;
    type SerializeTuple = Aggregate<'w, 'a>;
    type SerializeTupleStruct = Aggregate<'w, 'a>;
    type SerializeTupleVariant = Aggregate<'w, 'a>;
    type SerializeMap = Aggregate<'w, 'a>;
    type SerializeStruct = Aggregate<'w, 'a>;
    type SerializeStructVariant = Aggregate<'w, 'a>;

    scalars! {
        serialize_bool(value: bool) => boolean(value);
        serialize_i8(value: i8) => integer(value.into());
        serialize_i16(value: i16) => integer(value.into());
        serialize_i32(value: i32) => integer(value.into());
        serialize_i64(value: i64) => integer(value);
        serialize_u8(value: u8) => integer(value.into());
        serialize_u16(value: u16) => integer(value.into());
        serialize_u32(value: u32) => integer(value.into());
        serialize_f32(value: f32) => double(value.into());
        serialize_f64(value: f64) => double(value);
        serialize_char(value: char) => bulk(value.encode_utf8(&mut [0; 4]).as_bytes());
        serialize_str(value: &str) => bulk(value.as_bytes());
        serialize_bytes(value: &[u8]) => bulk(value);
    }

    fn serialize_u64(self, value: u64) -> Done {
        match i64::try_from(value) {
            Ok(value) => self.serialize_i64(value),
            Err(_) => self.collect_str(&value),
        }
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Done {
        // Room for most places, which would otherwise grow in several steps.
        let mut text = String::with_capacity(128);
        write!(text, "{value}").map_err(ser::Error::custom)?;
        self.serialize_str(&text)
    }

    fn serialize_none(self) -> Done {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Done {
        self.null();
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Done {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Done {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Done
    where
        T: Serialize + ?Sized,
    {
        value.serialize(self.variant(variant))
    }

    fn serialize_seq(self, length: Option<usize>) -> Opened<'w, 'a> {
        Ok(self.open(ReplyWriter::array, length.unwrap_or(0)))
    }

    fn serialize_tuple(self, length: usize) -> Opened<'w, 'a> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Opened<'w, 'a> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, n: usize) -> Opened<'w, 'a> {
        self.variant(name).serialize_seq(Some(n))
    }

    fn serialize_map(self, entries: Option<usize>) -> Opened<'w, 'a> {
        Ok(self.open(ReplyWriter::map, entries.unwrap_or(0)))
    }

    fn serialize_struct(self, _: &str, fields: usize) -> Opened<'w, 'a> {
        self.serialize_map(Some(fields))
    }

    fn serialize_struct_variant(self, _: &str, _: u32, name: &str, n: usize) -> Opened<'w, 'a> {
        self.variant(name).serialize_map(Some(n))
    }
}

type Opened<'w, 'a> = Result<Aggregate<'w, 'a>, SerializeError>;

macro_rules! aggregates {
    ($($kind:ident::$method:ident($($key:ident)?);)*) => {$(
        impl ser::$kind for Aggregate<'_, '_> {
            type Ok = ();
            type Error = SerializeError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &str,)? value: &T) -> Done {
                $(self.writer.bulk($key.as_bytes());)?
                self.element(value)
            }

            fn end(self) -> Done {
                self.close()
            }
        }
    )*};
}

aggregates! {
    SerializeSeq::serialize_element();
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(key);
    SerializeStructVariant::serialize_field(key);
}

impl ser::SerializeMap for Aggregate<'_, '_> {
    type Ok = ();
    type Error = SerializeError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        key.serialize(&mut *self.writer)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.element(value)
    }

    fn end(self) -> Done {
        self.close()
    }
}
