//! The codec, alone and against an independent one.

use std::collections::BTreeMap;

use itab::resp::{
    MalformedReply, Progress, Protocol, ProtocolError, ReplyScan, ReplyWriter, RequestLimits,
    RequestParser, Token, encode_request, parse_token, reply_length,
};
use redis_protocol::resp2::types::OwnedFrame as Frame2;
use redis_protocol::resp3::types::OwnedFrame as Frame3;
use redis_protocol::{resp2, resp3};
use serde::Serialize;
use serde_json::{Value, json};

const LIMITS: RequestLimits = RequestLimits { arguments: 8, line_bytes: 64, request_bytes: 4096 };

type Parsed = Result<Option<(Vec<Vec<u8>>, usize)>, ProtocolError>;

fn parse_from(input: &[u8], progress: &mut Progress) -> Parsed {
    let mut parser = RequestParser::default();
    let request = parser.parse(input, progress, &LIMITS)?;
    Ok(request.map(|it| (it.arguments(0).map(Vec::from).collect(), it.wire_length())))
}

/// Parses `input` whole, and checks that a byte at a time gives the same.
fn parse(input: &[u8]) -> Parsed {
    let whole = parse_from(input, &mut Progress::default());
    let mut progress = Progress::default();
    let mut steps = (0..=input.len()).map(|end| parse_from(&input[..end], &mut progress));
    let trickled = steps.find(|step| *step != Ok(None)).unwrap_or(Ok(None));
    assert_eq!(trickled, whole, "{}", input.escape_ascii());
    whole
}

fn random_request(random: &mut fastrand::Rng) -> Vec<u8> {
    let argument = |random: &mut fastrand::Rng| {
        let length = if random.bool() { random.usize(..4) } else { random.usize(..130) };
        Vec::from_iter((0..length).map(|_| b"\r\n$*019-a \0\xff"[random.usize(..12)]))
    };
    let arguments = Vec::from_iter((0..random.usize(..6)).map(|_| argument(random)));
    let mut request = Vec::new();
    encode_request(&mut request, &arguments);
    request
}

/// What the other crate makes of `input`, if that is an array of bulk strings.
fn theirs(input: &[u8]) -> Option<(Vec<Vec<u8>>, usize)> {
    let (Frame2::Array(frames), length) = resp2::decode::decode(input).ok()?? else { return None };
    let bulk = |frame| if let Frame2::BulkString(bytes) = frame { Some(bytes) } else { None };
    Some((frames.into_iter().map(bulk).collect::<Option<_>>()?, length))
}

#[test]
fn requests_agree_with_an_independent_parser() {
    let mut random = fastrand::Rng::with_seed(4822);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..3000 {
        let mut input = random_request(&mut random);
        assert_eq!(parse(&input), Ok(Some(theirs(&input).unwrap())));

        let at = random.usize(1..input.len());
        match random.u8(..3) {
            0 => drop(input.remove(at)),
            1 => input[at] = b"\r\n$*019x"[random.usize(..8)],
            _ => input.truncate(at),
        }
        match parse(&input) {
            Ok(Some(ours)) => {
                assert_eq!(Some(ours), theirs(&input), "{}", input.escape_ascii());
                accepted += 1;
            }
            // The other crate passes over line endings without looking at them.
            Ok(None) | Err(_) => {
                let mut canonical = Vec::new();
                theirs(&input).inspect(|(words, _)| encode_request(&mut canonical, words));
                assert!(canonical.is_empty() || !input.starts_with(&canonical));
                refused += 1;
            }
        }
    }
    assert!(accepted > 300 && refused > 300, "{accepted} and {refused}");
}

#[test]
fn limits_are_enforced_at_the_header() {
    assert_eq!(parse(b"*8\r\n"), Ok(None));
    assert_eq!(parse(b"*9\r\n"), Err(ProtocolError::TooManyArguments(8)));
    assert_eq!(parse(b"*1\r\n$4083\r\n"), Ok(None));
    assert_eq!(parse(b"*1\r\n$4084\r\n"), Err(ProtocolError::RequestTooLong(4096)));
    assert_eq!(parse(b"*1\r\n$9999999999\r\n"), Err(ProtocolError::RequestTooLong(4096)));
    assert_eq!(parse(&[b'a'; 63]), Ok(None));
    assert_eq!(parse(&[b'a'; 64]), Err(ProtocolError::LineTooLong(64)));
    assert_eq!(parse(b"1 2 3 4 5 6 7 8 9\n"), Err(ProtocolError::TooManyArguments(8)));
}

#[test]
fn malformed_requests_are_told_from_incomplete_ones() {
    for (input, error) in [
        (&b"*\r\n"[..], ProtocolError::InvalidCount),
        (b"*-1\r\n", ProtocolError::InvalidCount),
        (b"*1\n", ProtocolError::InvalidCount),
        (b"*00000000001\r\n", ProtocolError::InvalidCount),
        (b"*1\r\n$-1\r\n", ProtocolError::InvalidLength),
        (b"*1\r\n*1\r\n", ProtocolError::ExpectedBulk(b'*')),
        (b"*1\r\n$1\r\nab\r\n", ProtocolError::ExpectedLineEnd),
        (b"ECHO \"a\n", ProtocolError::UnbalancedQuotes),
        (b"ECHO 'a'b\n", ProtocolError::UnbalancedQuotes),
    ] {
        assert_eq!(parse(input), Err(error), "{}", input.escape_ascii());
    }
}

#[test]
fn inline_commands_are_unquoted() {
    for (line, words) in [
        ("\r\n", &[][..]),
        (" \tPING  a\r\n", &["PING", "a"]),
        ("A \"b c\" '' 'it\\'s \\n'\n", &["A", "b c", "", "it's \\n"]),
        ("\"\\x41\\xzz\\n\\\"\"\n", &["Axzz\n\""]),
        ("A *\"net/http\".Server\n", &["A", "*\"net/http\".Server"]),
    ] {
        let words = words.iter().map(|word| Vec::from(*word)).collect();
        assert_eq!(parse(line.as_bytes()), Ok(Some((words, line.len()))));
    }
}

/// A parser that started over on each byte would not finish.
#[test]
fn a_trickled_request_is_not_scanned_again_and_again() {
    let mut input = Vec::new();
    encode_request(&mut input, &vec!["x"; 60_000]);
    let (mut parser, mut progress) = (RequestParser::default(), Progress::default());
    let limits = RequestLimits::default();
    let whole =
        |&end: &usize| parser.parse(&input[..end], &mut progress, &limits).unwrap().is_some();
    assert_eq!((0..=input.len()).find(whole), Some(input.len()));
}

fn written(protocol: Protocol, value: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::new();
    ReplyWriter::new(&mut out, protocol).serialize(value).unwrap();
    out
}

fn random_value(random: &mut fastrand::Rng, depth: u8) -> Value {
    let text = |random: &mut fastrand::Rng| "é\r\n$".repeat(random.usize(..4));
    match random.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => (random.i64(..) >> random.u8(..64)).into(),
        3 => text(random).into(),
        4 => (0..random.u8(..12)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.u8(..4)).map(|_| (text(random), random_value(random, depth - 1))).collect(),
    }
}

fn value_of(frame: Frame3) -> Value {
    let key = |frame| value_of(frame).as_str().unwrap().to_owned();
    match frame {
        Frame3::Null => Value::Null,
        Frame3::Boolean { data, .. } => data.into(),
        Frame3::Number { data, .. } => data.into(),
        Frame3::BlobString { data, .. } => String::from_utf8(data).unwrap().into(),
        Frame3::Array { data, .. } => data.into_iter().map(value_of).collect(),
        Frame3::Map { data, .. } => data.into_iter().map(|(k, v)| (key(k), value_of(v))).collect(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn replies_agree_with_an_independent_parser() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let value = random_value(&mut random, 2);
        let (old, new) = (written(Protocol::Resp2, &value), written(Protocol::Resp3, &value));
        let (frame, length) = resp3::decode::complete::decode(&new).unwrap().unwrap();
        assert_eq!((value_of(frame), length), (value, new.len()));
        assert_eq!(resp2::decode::decode(&old).unwrap().unwrap().1, old.len());
        for reply in [old, new] {
            assert_eq!(reply_length(&reply), Ok(Some(reply.len())));
            assert_eq!(reply_length(&reply[..random.usize(..reply.len())]), Ok(None));
        }
    }
}

#[test]
fn lengths_unknown_in_advance_are_filled_in() {
    #[derive(Serialize)]
    enum Shape {
        Flat {
            first: bool,
            #[serde(flatten)]
            rest: BTreeMap<String, Option<u8>>,
        },
    }
    let rest = (0..11).map(|n| (format!("k{n:02}"), Some(n))).collect();
    let shape = Shape::Flat { first: true, rest };
    for protocol in [Protocol::Resp2, Protocol::Resp3] {
        assert_eq!(written(protocol, &shape), written(protocol, &json!(shape)));
    }
    assert_eq!(written(Protocol::Resp2, &json!({"a": true})), b"*2\r\n$1\r\na\r\n:1\r\n");
}

#[test]
fn an_error_is_one_line_of_bounded_length() {
    let mut out = Vec::new();
    ReplyWriter::new(&mut out, Protocol::Resp2).error("ERR a\r\n+OK\x1b");
    assert_eq!(parse_token(&out), Ok(Some((Token::Error(br"ERR a\r\n+OK\u{1b}"), out.len()))));

    out.clear();
    ReplyWriter::new(&mut out, Protocol::Resp2).error("x".repeat(1 << 20));
    assert!(out.len() < 17 << 10 && out.ends_with(b"...\r\n"));
}

#[test]
fn replies_that_are_not_resp_are_refused() {
    for input in [&b"HTTP/1.1 400"[..], b":x\r\n", b"+OK\n", b"$1\r\nab\r\n", b"*-2\r\n"] {
        assert_eq!(parse_token(input), Err(MalformedReply), "{}", input.escape_ascii());
    }
}

#[test]
fn a_scan_finds_the_end_of_a_reply_that_arrives_in_parts() {
    let reply = b"%2\r\n+a\r\n*2\r\n:1\r\n$3\r\nxyz\r\n+b\r\n*0\r\n";
    let (input, mut scan) = ([&reply[..], b":2\r\n"].concat(), ReplyScan::default());
    for arrived in 0..=input.len() {
        let end = (arrived >= reply.len()).then_some(reply.len());
        assert_eq!(scan.resume(&input[..arrived]), Ok(end), "after {arrived} bytes");
    }
}
