//! What a run hands to its report.

use serde::Serialize;

use crate::Options;
use crate::control::{Info, Reload, ServiceSetup};
use crate::driver::Measurement;
use crate::sweep::Sweep;
use crate::workload::{Keys, Verdicts, Workload};

/// All that a run found out, however far it got.
#[derive(Default)]
pub struct Findings {
    pub server: Option<String>,
    pub service: Option<ServiceSetup>,
    pub load: Option<Load>,
    pub warmup_requests: u64,
    /// The faults of every stage but the one that is reported.
    pub other_faults: Verdicts,
    /// The stage that is reported, and `INFO` from before it to after it.
    pub measured: Option<(Measurement, Vec<Info>)>,
    pub reloads: Vec<Reload>,
    pub sweep: Option<Sweep>,
}

/// What was sent, and how it was judged.
#[derive(Serialize)]
pub struct Load {
    pub built_in_service: bool,
    pub judged_by: Judge,
    pub types: usize,
    pub interfaces: usize,
    pub pairs: usize,
    pub positive_share: f64,
    pub keys: Keys,
    pub mix: String,
    pub batch: usize,
    pub seed: u64,
    pub connections: u64,
    pub pipeline: usize,
    pub threads: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judge {
    Construction,
    Listings,
}

impl Load {
    pub fn new(options: &Options, workload: &Workload) -> Load {
        let listed = options.server.is_some() && !options.generated;
        Load {
            built_in_service: options.server.is_none(),
            judged_by: if listed { Judge::Listings } else { Judge::Construction },
            types: workload.catalog.types.len() / 2,
            interfaces: workload.catalog.interfaces.len(),
            pairs: workload.pair_count(),
            positive_share: workload.positive_share(),
            keys: options.keys,
            mix: options.mix().to_string(),
            batch: options.batch(),
            seed: options.seed,
            connections: options.connections,
            pipeline: options.pipeline(),
            threads: options.threads(),
        }
    }

    /// How many requests the workload has, if it ends.
    pub fn requests_in_all(&self) -> Option<u64> {
        let fan_out = if self.keys == Keys::Stampede { self.connections } else { 1 };
        self.keys.asks_each_pair_once().then_some(self.pairs as u64 * fan_out)
    }
}
