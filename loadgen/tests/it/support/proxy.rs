//! Stands between the generator and a real service, notes the load, and meddles with replies.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use itab::resp::{encode_request, reply_length};

use super::service::Service;

const NOT_LOAD: [&str; 7] = ["HELLO", "PING", "INFO", "TYPES", "MATRIX", "METHODS", "RELOAD"];

/// One request and the true reply.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub connection: usize,
    /// How many requests of the load came before it.
    pub number: usize,
    pub words: Vec<String>,
    pub reply: String,
}

impl Exchange {
    pub fn is_load(&self) -> bool {
        !NOT_LOAD.contains(&self.words[0].as_str())
    }
}

pub struct Proxy {
    pub address: String,
    load: Arc<Mutex<Vec<Exchange>>>,
    _service: Service,
}

impl Proxy {
    pub fn faithful() -> Proxy {
        Proxy::start(|_| None)
    }

    /// Sends what `meddle` returns in place of a reply, if it returns anything.
    pub fn start(meddle: impl Fn(&Exchange) -> Option<String> + Send + Sync + 'static) -> Proxy {
        Proxy::before(Service::start(), meddle)
    }

    pub fn before(
        service: Service,
        meddle: impl Fn(&Exchange) -> Option<String> + Send + Sync + 'static,
    ) -> Proxy {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let load = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::new((service.address.clone(), load.clone(), meddle));
        thread::spawn(move || {
            for (connection, client) in listener.incoming().enumerate() {
                let shared = shared.clone();
                thread::spawn(move || {
                    let (upstream, load, meddle) = &*shared;
                    relay(connection, client?, TcpStream::connect(upstream)?, load, meddle)
                });
            }
        });
        Proxy { address, load, _service: service }
    }

    /// The load that has come since the last call.
    pub fn take_load(&self) -> Vec<Exchange> {
        std::mem::take(&mut self.load.lock().unwrap())
    }
}

fn relay(
    connection: usize,
    client: TcpStream,
    service: TcpStream,
    load: &Mutex<Vec<Exchange>>,
    meddle: impl Fn(&Exchange) -> Option<String>,
) -> io::Result<()> {
    client.set_nodelay(true)?;
    // No word of the generator's holds a line break, so lines are all the parsing that it takes.
    let mut lines = BufReader::new(&client).lines().map_while(Result::ok);
    while let Some(header) = lines.next() {
        let count: usize = header[1..].parse().unwrap();
        let words: Vec<String> = lines.by_ref().take(2 * count).skip(1).step_by(2).collect();
        let reply = call(&service, &words)?;
        let mut load = load.lock().unwrap();
        let exchange = Exchange { connection, number: load.len(), words, reply };
        load.extend(exchange.is_load().then(|| exchange.clone()));
        drop(load);
        (&client).write_all(meddle(&exchange).unwrap_or(exchange.reply).as_bytes())?;
    }
    Ok(())
}

fn call(mut service: &TcpStream, words: &[String]) -> io::Result<String> {
    let (mut request, mut reply) = (Vec::new(), Vec::new());
    encode_request(&mut request, words);
    service.write_all(&request)?;
    let mut chunk = [0; 1 << 16];
    while reply_length(&reply).unwrap().is_none() {
        match service.read(&mut chunk)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => reply.extend_from_slice(&chunk[..count]),
        }
    }
    Ok(String::from_utf8(reply).unwrap())
}
