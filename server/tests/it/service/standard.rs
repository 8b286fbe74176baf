//! The service on Go's standard library.

use itab::service::Service;
use itab_core::source::Config;

use super::harness::{Ask, options};

#[test]
#[ignore = "needs Go"]
fn lookups_agree_with_the_matrix_of_the_standard_library() {
    let config = Config { patterns: vec!["std".into()], ..Config::default() };
    let service = Service::start(options(), config).unwrap();
    let mut client = itab::client::Client::connect_with_password(service.address(), None).unwrap();
    assert_eq!(client.ask("IMPLEMENTS *bytes.Buffer io.Writer"), 1);
    assert_eq!(client.ask("IMPLEMENTS bytes.Buffer io.Writer"), 0);
    assert_eq!(
        client.ask("ASSERT error *errors.errorString *os.PathError"),
        "-PANIC interface conversion: error is *errors.errorString, not *fs.PathError"
    );

    let matrix = client.ask("MATRIX");
    let pairs = matrix["items"].as_array().unwrap();
    assert!(pairs.len() > 4000);
    for pair in pairs {
        let [ty, interface] = ["type", "interface"].map(|key| pair[key].as_str().unwrap());
        assert_eq!(client.ask(&format!("IMPLEMENTS {ty} {interface}")), 1, "{pair}");
        if let Some(value) = ty.strip_prefix('*') {
            assert_eq!(client.ask(&format!("IMPLEMENTS {value} {interface}")), 0, "{pair}");
        }
    }
}
