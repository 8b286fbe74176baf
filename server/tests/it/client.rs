//! The client, against a server that replies as it is told.

use std::io::{self, Write};
use std::net::{Shutdown, TcpListener};
use std::thread;

use itab::client::{Client, ClientError};
use itab_core::query::{Fix, Listing, Problem, Reason};
use serde_json::json;

/// A client whose greeting is answered, and which then gets `replies` a byte at a time.
fn receiving(replies: &str) -> Client {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let bytes = format!("%0\n{replies}").replace('\n', "\r\n");
    thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        stream.set_nodelay(true)?;
        bytes.bytes().try_for_each(|byte| stream.write_all(&[byte]))?;
        stream.shutdown(Shutdown::Write)?;
        io::copy(&mut stream, &mut io::sink())
    });
    Client::connect_with_password(address, None).unwrap()
}

#[test]
fn replies_read_as_json() {
    let mut client = receiving("-NOTYPE no T\n%1\n+a\n*6\n:-1\n#t\n,0.5\n_\n$2\né\n-ERR bad\n");
    assert!(matches!(client.receive(), Err(ClientError::Reply { code, .. }) if code == "NOTYPE"));
    let expected = json!({"a": [-1, true, 0.5, null, "é", {"error": "bad", "code": "ERR"}]});
    assert_eq!(client.receive().unwrap(), expected);
    assert!(matches!(client.receive(), Err(ClientError::Io(_))));
}

#[test]
fn replies_read_as_types_and_skip_unknown_keys() {
    let reply = "%5\n+new\n*1\n%0\n+reason\n+missing\n+want\n+M()\n+have\n_\n+fix\n+add it\n";
    let problem: Problem = receiving(reply).receive_as().unwrap();
    assert_eq!(problem.reason, Reason::Missing);
    assert_eq!((problem.have, problem.fix), (None, Some(Fix::Worded("add it".into()))));
}

#[test]
fn replies_of_another_shape_are_errors() {
    let listing = receiving("+OK\n").receive_as::<Listing<Vec<Problem>>>();
    assert!(matches!(listing, Err(ClientError::Unexpected(_))));
    let single = receiving("*2\n:1\n:2\n").receive_as::<[u8; 1]>();
    assert!(matches!(single, Err(ClientError::Unexpected(_))));
    assert!(matches!(receiving(&"*1\n".repeat(100)).receive(), Err(ClientError::Malformed(_))));
    assert!(matches!(receiving("*999999999999999\n").receive(), Err(ClientError::Io(_))));
}
