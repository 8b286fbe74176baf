//! The program beside its peers, each measured in turn in one run.
//!
//! Arguments select sections by name.

mod binary;
#[path = "../../tests/it/oracle/corpus.rs"]
mod corpus;
mod guard;
mod modules;
#[path = "../../../core/benches/peers/row.rs"]
mod row;
mod service;
mod source;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Section = (&'static str, fn() -> Result);

const SECTIONS: &[Section] = &[
    ("matrix", source::matrix),
    ("repository", source::repository),
    ("repository", service::repository),
    ("check", source::check),
    ("assertions", source::assertions),
    ("guard", guard::small_change),
    ("itabs", binary::itabs),
    ("audit", source::audit),
    ("modules", modules::many_modules),
    ("valkey", service::throughput),
    ("gopls", service::implementers),
    ("mcp", service::agent),
    ("saves", service::saves),
];

fn main() -> Result {
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let selected = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
    println!("{}", row::HEADER);
    SECTIONS.iter().filter(|(name, _)| selected(name)).try_for_each(|(_, run)| run())
}
