//! `audit` finds faults that are planted in real code, and nothing else there.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{Corpus, variable};

/// A file of gRPC, a text of it, and what replaces that. `funcs.go` also switches on `entry`.
const EDITS: [[&str; 3]; 7] = [
    ["codes/codes.go", ") UnmarshalJSON(", ") UnmarshalJson("],
    ["health/server.go", "func (s *Server) Watch(", "func (s *Server) WATCH("],
    ["status/status.go", "\t\tGRPCStatus() *Status", "\t\tRPCStatus() *Status"],
    ["rpc_util.go", "switch e := err.(type) {", "switch e := err.(type) {\ncase error:"],
    [
        "server.go",
        "switch st := err.(type) {",
        "switch st := err.(type) {\ncase interface{ Error() }:",
    ],
    ["internal/channelz/types.go", "type entry interface", "//sumtype:decl\ntype entry interface"],
    ["internal/channelz/types.go", "logger.Errorf(\"cannot add a child", "panic(e) //"],
];

/// The file and the rule of each finding.
fn findings(gopath: &Path, folder: &Path) -> Vec<String> {
    let gopath = format!("{}:{}", gopath.display(), variable("CORPUS_GOPATH"));
    let mut audit = Corpus::in_gopath(&[]).with("GOPATH", gopath).itab(&["audit", "--json"]);
    let output = audit.current_dir(folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(output.status.code(), Some(i32::from(!output.stdout.is_empty())));
    let rows = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let mut found = Vec::from_iter(rows.map(Result::unwrap).map(|row| {
        let [position, rule] = ["position", "rule"].map(|key| row[key].as_str().unwrap());
        format!("{} {rule}", position.split(':').next().unwrap())
    }));
    found.dedup();
    found
}

#[test]
#[ignore = "needs Go and the corpus"]
fn faults_of_each_rule_are_found_in_grpc() {
    let gopath = tempfile::tempdir().unwrap();
    let folder = gopath.path().join("src/google.golang.org/grpc");
    fs::create_dir_all(folder.parent().unwrap()).unwrap();
    let original = Path::new(&variable("CORPUS_GOPATH")).join("src/google.golang.org/grpc");
    assert!(Command::new("cp").arg("-R").args([&original, &folder]).status().unwrap().success());
    assert_eq!(findings(gopath.path(), &folder), [""; 0]);

    for [file, old, new] in EDITS {
        let text = fs::read_to_string(folder.join(file)).unwrap();
        assert!(text.contains(old), "{file} lacks {old}");
        fs::write(folder.join(file), text.replacen(old, new, 1)).unwrap();
    }
    let expected = [
        "codes/codes.go wrong-case",
        "health/server.go wrong-case",
        "internal/channelz/funcs.go missing-case",
        "internal/channelz/types.go missing-case",
        "rpc_util.go unreachable-case",
        "server.go impossible-assertion",
        "status/status.go dead-assertion",
    ];
    assert_eq!(findings(gopath.path(), &folder), expected);
}
