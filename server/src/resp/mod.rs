//! The Redis serialization protocol (RESP), versions 2 and 3, without sockets.
//!
//! A server reads with [`RequestParser`] and answers with [`ReplyWriter`]. A client writes with
//! [`encode_request`] and reads with [`parse_token`]. Both parsers borrow from their input, and
//! tell input that is incomplete from input that is malformed.

mod inline;
mod protocol_error;
mod reply;
mod request;
mod serialize;
mod writer;

pub use protocol_error::ProtocolError;
pub use reply::{MalformedReply, ReplyScan, Token, parse_token, reply_length};
pub(crate) use request::ShortRequest;
pub use request::{Progress, Request, RequestLimits, RequestParser};
pub use serialize::SerializeError;
pub use writer::{Protocol, ReplyWriter, encode_request};
