//! The reports, and the source that is written out.

use std::fs;

use base64::prelude::*;
use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};
use tempfile::TempDir;

use crate::support::proxy::Proxy;
use crate::support::service::Service;
use crate::support::{loadgen, loadgen_at, run};

#[test]
fn it_serves_itself_without_go_and_leaves_nothing_behind() {
    let temporary = TempDir::new().unwrap();
    let mut command = loadgen("--pairs 2000 --keys cold");
    command.env_clear().env("PATH", "").env("TMPDIR", temporary.path());
    command.env("GO111MODULE", "off").env("GOFLAGS", "-mod=vendor");
    let outcome = run(command).passed();
    for expected in ["answers/s", "all 2,000 right", "0 hit, 2,000 missed", "from 512", "p99.9"] {
        assert!(outcome.stdout.contains(expected), "no {expected:?} in\n{}", outcome.stdout);
    }
    assert_eq!(outcome.stderr, "");
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
}

#[test]
fn the_report_names_the_source_and_the_hardware() {
    let service = Service::start();
    let listed = run(loadgen_at(&service.address, "--duration 50ms")).passed();
    let source = listed.report["service"]["source"].as_str().unwrap();
    assert!(source.starts_with('/') && source.ends_with(" ./..."), "{source}");
    assert!(listed.count("hardware/cores") >= 1 && listed.count("hardware/memory_bytes") > 1 << 20);

    let built_in = run(loadgen("--pairs 500 --seed 7 --duration 50ms")).passed().stdout;
    let cpu = listed.report["hardware"]["cpu"].as_str().unwrap();
    assert!(built_in.contains("generated Go, seed 7") && built_in.contains(cpu), "{built_in}");
}

#[test]
fn the_files_agree_with_the_json() {
    let folder = TempDir::new().unwrap();
    let mut command = loadgen(
        "--json --keys cold --pairs 3000 --rate 6000 --html page --plot image --hdr-log intervals",
    );
    command.current_dir(folder.path());
    let outcome = run(command).passed();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();

    let page = read("page");
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains(&read("image")) && page.contains("table grew"));
    assert!(page.contains(&format!("in {:.2} s", outcome.figure("seconds"))));
    assert!(["<script", "<link", "src=", "url(", "NaN"].iter().all(|it| !page.contains(it)));

    let log = read("intervals");
    let mut total = hdrhistogram::Histogram::<u64>::new(3).unwrap();
    for entry in IntervalLogIterator::new(log.as_bytes()) {
        if let LogEntry::Interval(interval) = entry.unwrap() {
            let bytes = BASE64_STANDARD.decode(interval.encoded_histogram());
            let mut reader = hdrhistogram::serialization::Deserializer::new();
            total += reader.deserialize::<u64, _>(&mut &bytes.unwrap()[..]).unwrap();
        }
    }
    assert_eq!(total.len(), outcome.count("requests") + outcome.count("unsent"));
    let p99 = total.value_at_quantile(0.99) as f64 / 1e3;
    assert!((p99 / outcome.figure("latency_us/p99") - 1.0).abs() < 0.01);
}

#[test]
fn a_services_text_stays_text_on_the_page() {
    let proxy =
        Proxy::start(|it| it.is_load().then(|| "-ERR <script>alert(1)</script>\r\n".into()));
    let page = tempfile::NamedTempFile::new().unwrap();
    let mut command = loadgen_at(&proxy.address, "--connections 1 --duration 50ms --html");
    command.arg(page.path());
    run(command).failed(1, "alert");
    let page = fs::read_to_string(page.path()).unwrap();
    assert!(
        page.contains("Failed") && page.contains("&lt;script&gt;") && !page.contains("<script")
    );
}

#[test]
fn a_run_that_never_began_still_writes_its_files() {
    let (service, folder) = (Service::with_password("secret"), TempDir::new().unwrap());
    let mut command = loadgen_at(&service.address, "--html page --plot image --hdr-log intervals");
    command.current_dir(folder.path());
    run(command).failed(3, "password");
    assert!(fs::read_to_string(folder.path().join("page")).unwrap().contains("ITAB_PASSWORD"));
}

#[test]
fn written_source_can_be_served_and_overwrites_nothing() {
    let service = Service::on("", |folder| {
        let write = || {
            let mut command = loadgen("--seed 9 --pairs 3000 --write-source");
            command.arg(folder);
            run(command)
        };
        write().passed();
        write().failed(2, "is not empty");
    });
    run(loadgen_at(&service.address, "--generated --seed 9 --pairs 3000 --keys cold")).passed();
}
