//! Seeded streams of requests, their bytes, and the judging of their replies.

mod judge;
mod keys;
mod mix;
mod pairs;
mod requests;

pub use judge::Verdicts;
pub use keys::Keys;
pub use mix::Mix;
pub use pairs::PairCounts;
pub use requests::{Request, Stream, Workload};
