//! Client libraries, given nothing but the address and the password.

use std::collections::HashMap;

use redis::{IntoConnectionInfo, RedisConnectionInfo, Value, cmd, from_redis_value, pipe};

use super::program::{run, script};
use super::{Server, with_and_without_password};
use crate::service::harness::Ask;

/// The script checks the replies. This checks that it got as far as asking.
fn passes(interpreter: &str, name: &str, scenario: &str, lookups: usize) {
    with_and_without_password(|server| {
        let mut command = script(interpreter, name, server.password);
        assert_eq!(run(command.args([scenario, &server.port()]), ""), "passed\n");
        let mut client = server.client();
        assert!(client.figure("cache_hits") + client.figure("cache_misses") >= lookups);
        // Clients hide a failure by connecting again. The other connection is this one.
        assert_eq!(client.figure("total_connections_received"), 2);
    });
}

#[test]
#[ignore = "needs redis-py"]
fn redis_py_works() {
    passes("python3", "python_client.py", "commands", 1000);
}

#[test]
#[ignore = "needs redis-py"]
fn redis_py_completes_a_transaction_of_a_million_commands() {
    passes("python3", "python_client.py", "million_in_a_transaction", 1_000_000);
}

#[test]
#[ignore = "needs redis-py"]
fn redis_py_completes_a_plain_pipeline_of_a_million_commands() {
    passes("python3", "python_client.py", "million_in_a_pipeline", 1_000_000);
}

#[test]
#[ignore = "needs node-redis"]
fn node_redis_works() {
    passes("node", "node_clients.cjs", "nodeRedis", 1000);
}

#[test]
#[ignore = "needs ioredis"]
fn ioredis_works() {
    passes("node", "node_clients.cjs", "ioredis", 1000);
}

#[test]
#[ignore = "needs Valkey GLIDE"]
fn valkey_glide_works() {
    passes("python3", "glide_client.py", "commands", 1000);
}

fn connection_info(server: &Server) -> redis::ConnectionInfo {
    let mut info = ("127.0.0.1", server.port().parse().unwrap()).into_connection_info().unwrap();
    if let Some(password) = server.password {
        info = info.set_redis_settings(RedisConnectionInfo::default().set_password(password));
    }
    info
}

#[test]
fn deadpool_redis_reuses_its_connection() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    with_and_without_password(|server| {
        let manager = deadpool_redis::Manager::new(connection_info(server)).unwrap();
        let pool = deadpool_redis::Pool::builder(manager).build().unwrap();
        runtime.block_on(async {
            for _ in 0..10 {
                let mut connection = pool.get().await.unwrap();
                let mut lookup = cmd("IMPLEMENTS");
                assert!(
                    lookup
                        .arg(&["Pipe", "Closer"])
                        .query_async::<bool>(&mut connection)
                        .await
                        .unwrap()
                );
            }
        });
        // A pool hides a refusal by connecting again. The other connection is this one.
        assert_eq!(server.client().figure("total_connections_received"), 2);
    });
}

#[test]
fn the_redis_crate_works() {
    with_and_without_password(|server| {
        let connection =
            &mut redis::Client::open(connection_info(server)).unwrap().get_connection().unwrap();
        let mut ask = |line: &str| {
            let (name, arguments) = line.split_once(' ').unwrap();
            cmd(name).arg(Vec::from_iter(arguments.split(' '))).query::<Value>(connection)
        };
        assert_eq!(ask("IMPLEMENTS *File Reader").unwrap(), Value::Int(1));
        assert_eq!(ask("ITAB File Reader").unwrap(), Value::Nil);
        assert_eq!(ask("IMPLEMENTS Nothing Reader").unwrap_err().code(), Some("NOTYPE"));
        let check: HashMap<String, Value> =
            from_redis_value(ask("CHECK Pipe Closer").unwrap()).unwrap();
        assert_eq!(check["implements"], Value::Int(1));

        let mut pipeline = pipe();
        pipeline.cmd("IMPLEMENTS").arg(&["Pipe", "Reader"]).cmd("ITAB").arg(&["Pipe", "Closer"]);
        let expected = (false, vec!["Close".to_owned()]);
        assert_eq!(pipeline.query::<(bool, Vec<String>)>(connection).unwrap(), expected);
        assert_eq!(pipeline.atomic().query::<(bool, Vec<String>)>(connection).unwrap(), expected);
    });
}
