//! `implementers` and `interfaces` against the oracle's matrix.

use std::collections::BTreeSet;

use itab::service::Service;
use itab_core::source::Config;
use serde_json::Value;

use super::{Corpus, printed};
use crate::service::harness::options;

#[test]
#[ignore = "needs Go"]
fn listings_agree_with_the_matrix_of_the_standard_library() {
    let corpus = Corpus::new(&["std"]);
    let matrix = printed(corpus.oracle("matrix"));
    let expected: BTreeSet<String> = matrix.lines().map(String::from).collect();

    let env = [("GOOS", "linux"), ("GOARCH", "amd64"), ("CGO_ENABLED", "0")];
    let env = env.map(|(name, value)| (name.into(), value.into())).into();
    let config = Config { patterns: vec!["std".into()], env, ..Config::default() };
    let service = Service::start(options(), config).unwrap();
    let mut client = itab::client::Client::connect_with_password(service.address(), None).unwrap();
    let mut rows = |request: &[&str]| -> Vec<Value> {
        let items = client.call(request).unwrap()["items"].take();
        let rows: Vec<Value> = serde_json::from_value(items).unwrap();
        // The matrix has no local types and no literals.
        let is_declared = |name: &Value| !name.as_str().is_some_and(|it| it.contains(['@', '{']));
        let declared =
            rows.into_iter().filter(|it| is_declared(&it["type"]) && is_declared(&it["interface"]));
        declared.filter(|row| row.get("bindings").is_none()).collect()
    };
    let text = |row: &Value, key: &str| row[key].as_str().unwrap().to_owned();
    let line = |row: &Value| format!("{}\t{}", text(row, "interface"), text(row, "type"));

    let (mut by_interface, mut by_type) = (BTreeSet::new(), BTreeSet::new());
    for ty in rows(&["TYPES"]) {
        let name = text(&ty, "type");
        if ty["kind"] == "interface" && ty["methods"] != 0 {
            by_interface.extend(rows(&["IMPLEMENTERS", &name]).iter().map(line));
        }
        let of_value = rows(&["INTERFACES", &name]);
        let of_pointer = rows(&["INTERFACES", &format!("*{name}")]);
        let is_new = |row: &&Value| of_value.iter().all(|it| it["interface"] != row["interface"]);
        by_type.extend(of_value.iter().chain(of_pointer.iter().filter(is_new)).map(line));
    }
    assert!(expected.len() > 1000);
    for found in [by_interface, by_type] {
        assert_eq!(Vec::from_iter(found.symmetric_difference(&expected)), Vec::<&String>::new());
    }
}
