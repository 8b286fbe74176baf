//! Builds any [`Deserialize`] value from a reply as its bytes arrive.

use std::fmt::Display;
use std::io::{self, Read};
use std::net::TcpStream;
use std::ops::Range;

use serde::de::value::MapDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::ClientError;
use crate::resp::{MalformedReply, Token, parse_token};

const MAX_NESTING: usize = 64;
const READ_SIZE: usize = 64 << 10;

type Result<T> = std::result::Result<T, ClientError>;

impl de::Error for ClientError {
    fn custom<T: Display>(message: T) -> Self {
        ClientError::Unexpected(message.to_string())
    }
}

/// A connection, and what has arrived on it.
#[derive(Debug)]
pub(super) struct Replies {
    pub(super) stream: TcpStream,
    /// It stays initialised, so that reads go straight into it.
    buffer: Vec<u8>,
    unread: Range<usize>,
}

impl Replies {
    pub(super) fn new(stream: TcpStream) -> Replies {
        Replies { stream, buffer: Vec::new(), unread: 0..0 }
    }

    pub(super) fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        T::deserialize(Incoming { replies: self, depth: 0 })
    }

    #[inline]
    fn waiting(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    fn read_more(&mut self) -> io::Result<()> {
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        self.buffer.resize(self.buffer.len().max(self.unread.end + READ_SIZE), 0);
        match self.stream.read(&mut self.buffer[self.unread.end..]) {
            Ok(0) => return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it was closed")),
            Ok(count) => self.unread.end += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// The next value on a connection.
struct Incoming<'a> {
    replies: &'a mut Replies,
    depth: usize,
}

/// What remains of an array or a map.
struct Elements<'a> {
    parent: Incoming<'a>,
    /// A key and its value count as one.
    left: usize,
}

impl<'a> Incoming<'a> {
    fn elements<T>(
        self,
        left: usize,
        visit: impl FnOnce(&mut Elements<'a>) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(MalformedReply.into());
        }
        let mut elements = Elements { parent: self, left };
        let value = visit(&mut elements)?;
        match elements.left {
            0 => Ok(value),
            left => Err(de::Error::custom(format_args!("{left} elements too many"))),
        }
    }
}

impl Incoming<'_> {
    /// Gives the next value to `visitor`, through `visit_text` if it is a string.
    #[inline]
    fn visit<'de, V: Visitor<'de>>(
        self,
        visitor: V,
        visit_text: impl FnOnce(V, &[u8]) -> Result<V::Value>,
    ) -> Result<V::Value> {
        let replies = &mut *self.replies;
        loop {
            let Some((token, used)) = parse_token(&replies.buffer[replies.unread.clone()])? else {
                replies.read_more()?;
                continue;
            };
            replies.unread.start += used;
            return match token {
                Token::Status(text) | Token::Bulk(text) => visit_text(visitor, text),
                Token::Error(text) => {
                    visit_error(&String::from_utf8_lossy(text), self.depth, visitor)
                }
                Token::Integer(value) => visitor.visit_i64(value),
                Token::Boolean(value) => visitor.visit_bool(value),
                Token::Double(value) => visitor.visit_f64(value),
                Token::Null => visitor.visit_unit(),
                Token::Array(length) => self.elements(length, |it| visitor.visit_seq(it)),
                Token::Map(entries) => self.elements(entries, |it| visitor.visit_map(it)),
            };
        }
    }
}

impl<'de> Deserializer<'de> for Incoming<'_> {
    type Error = ClientError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit(visitor, |visitor, text| match str::from_utf8(text) {
            Ok(text) => visitor.visit_str(text),
            Err(_) => visitor.visit_str(&String::from_utf8_lossy(text)),
        })
    }

    /// Half of a reply's strings are the names of fields, which are only compared.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit(visitor, V::visit_bytes)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        loop {
            match parse_token(self.replies.waiting())? {
                None => self.replies.read_more()?,
                Some((Token::Null, _)) => return self.deserialize_any(visitor),
                Some(_) => return visitor.visit_some(self),
            }
        }
    }

    /// Replies have only variants without contents.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(String::deserialize(self)?.into_deserializer())
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct ignored_any
    }
}

fn visit_error<'de, V: Visitor<'de>>(text: &str, depth: usize, visitor: V) -> Result<V::Value> {
    let (code, message) = text.split_once(' ').unwrap_or((text, text));
    match depth {
        0 => Err(ClientError::Reply { code: code.into(), message: message.into() }),
        _ => visitor
            .visit_map(MapDeserializer::new([("error", message), ("code", code)].into_iter())),
    }
}

impl Elements<'_> {
    fn child(&mut self) -> Incoming<'_> {
        Incoming { replies: self.parent.replies, depth: self.parent.depth + 1 }
    }
}

impl<'de> SeqAccess<'de> for Elements<'_> {
    type Error = ClientError;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(self.child()).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> MapAccess<'de> for Elements<'_> {
    type Error = ClientError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(self.child())
    }
}
