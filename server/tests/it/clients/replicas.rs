//! The documented HAProxy configuration, in front of two replicas.

use std::fs;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::{Command, Stdio};

use super::program::{Program, run, script};
use super::{PASSWORD, Server, documented};
use crate::service::harness::{Ask, Endpoint, eventually};

/// Writes `itab.pem`, and the key beside it where HAProxy looks for one.
fn make_certificate(folder: &Path) {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=itab \
        -addext subjectAltName=IP:127.0.0.1 -out itab.pem -keyout itab.pem.key";
    run(Command::new("openssl").args(arguments.split(' ')).current_dir(folder), "");
}

/// The listener is handed over open, so that no other test can take its port.
fn haproxy(folder: &Path, front: TcpListener, replicas: &[Server; 2]) -> Program {
    fs::write(folder.join("haproxy.cfg"), documented("haproxy")).unwrap();
    let mut command = Command::new("haproxy");
    command.args(["-db", "-f", "haproxy.cfg"]).current_dir(folder);
    command.env("ITAB_FRONT", "fd@0").env("ITAB_CERTIFICATE", folder.join("itab.pem"));
    for (name, replica) in ["ITAB_REPLICA_A", "ITAB_REPLICA_B"].into_iter().zip(replicas) {
        command.env(name, replica.process.address().to_string());
    }
    Program::start(&mut command, OwnedFd::from(front))
}

fn survives_the_loss_of_a_replica(password: Option<&'static str>) {
    let folder = tempfile::tempdir().unwrap();
    make_certificate(folder.path());
    let mut replicas = [(); 2].map(|()| Server::start(password));
    let front = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = front.local_addr().unwrap().port().to_string();
    let mut proxy = haproxy(folder.path(), front, &replicas);

    // Enough health checks to mark a replica down, if they failed. Each is one command.
    for replica in &replicas {
        let (mut client, mut own) = (replica.client(), 0);
        eventually(|| {
            own += 1;
            client.figure("total_commands_processed") >= own + 3
        });
    }

    let mut load = script("python3", "failover.py", password);
    load.arg(port).arg(folder.path().join("itab.pem"));
    let mut load = Program::start(&mut load, Stdio::piped());
    load.wait_for("all clients are being served\n");
    assert!(!proxy.output().contains("DOWN"));

    let [lost, kept] = replicas.each_ref().map(|replica| replica.process.child.id());
    replicas[0].process.child.kill().unwrap();
    proxy.wait_for("replicas/a is DOWN");
    let report = load.finish();

    let histories = Vec::from_iter(report.lines().skip(1));
    let (moved, stayed) = (format!("{lost} {kept}"), kept.to_string());
    assert!(histories.len() == 8 && histories.contains(&&*moved), "{report}");
    assert!(histories.iter().all(|&history| history == moved || history == stayed), "{report}");
    assert!(!proxy.output().contains("replicas/b is DOWN"));
    let log = replicas[1].process.log();
    assert!(!log.contains("closed a connection"), "{log}");
}

#[test]
#[ignore = "needs HAProxy, OpenSSL and redis-py"]
fn clients_outlive_a_replica() {
    survives_the_loss_of_a_replica(None);
}

#[test]
#[ignore = "needs HAProxy, OpenSSL and redis-py"]
fn clients_outlive_a_replica_that_has_a_password() {
    survives_the_loss_of_a_replica(Some(PASSWORD));
}
