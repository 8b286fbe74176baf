//! Writes replies and requests.

use std::fmt::{self, Write};

/// Where a simple string or an error is cut short.
const MAX_LINE: usize = 16 << 10;

/// The version of RESP that a connection speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    /// What every connection starts with. It has no maps, booleans or doubles.
    #[default]
    Resp2,
    /// What `HELLO 3` switches to.
    Resp3,
}

/// Appends a request, as an array of bulk strings, to `out`.
pub fn encode_request(out: &mut Vec<u8>, arguments: &[impl AsRef<[u8]>]) {
    let mut writer = ReplyWriter::new(out, Protocol::Resp2);
    writer.array(arguments.len());
    for argument in arguments {
        writer.bulk(argument.as_ref());
    }
}

/// Appends replies to a buffer. No text passed to it can end a reply early or start another.
#[derive(Debug)]
pub struct ReplyWriter<'a> {
    pub(super) out: &'a mut Vec<u8>,
    protocol: Protocol,
}

impl<'a> ReplyWriter<'a> {
    /// A writer that appends to `out`.
    #[inline]
    pub fn new(out: &'a mut Vec<u8>, protocol: Protocol) -> Self {
        ReplyWriter { out, protocol }
    }

    /// The version that it writes.
    #[inline]
    pub fn protocol(&self) -> Protocol {
        self.protocol
    }

    /// Makes room for this many more bytes.
    pub fn reserve(&mut self, bytes: usize) {
        self.out.reserve(bytes);
    }

    /// Replies that are encoded already.
    #[inline]
    pub fn encoded(&mut self, replies: &[u8]) {
        self.out.extend_from_slice(replies);
    }

    /// A simple string such as `OK`. Control characters are escaped.
    pub fn status(&mut self, text: &str) {
        self.line(b'+', text);
    }

    /// An error, whose first word is its code. Control characters are escaped, and text past
    /// 16 KiB gives way to `...`.
    pub fn error(&mut self, text: impl fmt::Display) {
        self.line(b'-', text);
    }

    /// An integer.
    #[inline]
    pub fn integer(&mut self, value: i64) {
        match usize::try_from(value) {
            Ok(value) => self.number(b':', value),
            Err(_) => self.long_number(b':', value),
        }
    }

    /// The integer 1 or 0.
    #[inline]
    pub fn bit(&mut self, value: bool) {
        self.encoded(&[b':', b'0' + u8::from(value), b'\r', b'\n']);
    }

    /// A boolean; in RESP 2, the integer 1 or 0.
    pub fn boolean(&mut self, value: bool) {
        match self.protocol {
            Protocol::Resp2 => self.bit(value),
            Protocol::Resp3 => self.encoded(if value { b"#t\r\n" } else { b"#f\r\n" }),
        }
    }

    /// A double; in RESP 2, its digits as a bulk string.
    pub fn double(&mut self, value: f64) {
        let digits = value.to_string().to_ascii_lowercase();
        match self.protocol {
            Protocol::Resp2 => self.bulk(digits.as_bytes()),
            Protocol::Resp3 => self.line(b',', digits),
        }
    }

    /// A string of any bytes.
    #[inline(always)]
    pub fn bulk(&mut self, bytes: &[u8]) {
        self.number(b'$', bytes.len());
        self.encoded(bytes);
        self.encoded(b"\r\n");
    }

    /// Null; in RESP 2, the null bulk string.
    pub fn null(&mut self) {
        match self.protocol {
            Protocol::Resp2 => self.encoded(b"$-1\r\n"),
            Protocol::Resp3 => self.encoded(b"_\r\n"),
        }
    }

    /// The header of an array. Write its elements next.
    #[inline]
    pub fn array(&mut self, length: usize) {
        self.number(b'*', length);
    }

    /// The header of a map; in RESP 2, of a flat array. Write each key and its value next.
    pub fn map(&mut self, entries: usize) {
        match self.protocol {
            Protocol::Resp2 => self.array(entries * 2),
            Protocol::Resp3 => self.number(b'%', entries),
        }
    }

    /// Most lengths have one or two digits, and then the line is one store.
    #[inline(always)]
    fn number(&mut self, marker: u8, value: usize) {
        let digit = |value: usize| b'0' + value as u8;
        match value {
            ..10 => self.encoded(&[marker, digit(value), b'\r', b'\n']),
            10..100 => self.encoded(&[marker, digit(value / 10), digit(value % 10), b'\r', b'\n']),
            _ => self.long_number(marker, value),
        }
    }

    fn long_number(&mut self, marker: u8, value: impl itoa::Integer) {
        self.out.push(marker);
        self.encoded(itoa::Buffer::new().format(value).as_bytes());
        self.encoded(b"\r\n");
    }

    fn line(&mut self, marker: u8, text: impl fmt::Display) {
        self.out.push(marker);
        let end = self.out.len() + MAX_LINE;
        if write!(OneLine { out: self.out, end }, "{text}").is_err() {
            self.encoded(b"...");
        }
        self.encoded(b"\r\n");
    }
}

/// Escapes whatever could end a line or steer a terminal, and fails once `out` reaches `end`.
struct OneLine<'a> {
    out: &'a mut Vec<u8>,
    end: usize,
}

impl Write for OneLine<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            if self.out.len() >= self.end {
                return Err(fmt::Error);
            } else if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
                self.out.extend(character.escape_default().map(|ascii| ascii as u8));
            } else {
                self.out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
        }
        Ok(())
    }
}
