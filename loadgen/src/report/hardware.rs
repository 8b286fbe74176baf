//! The machine that the generator runs on.

use std::fmt;

use indicatif::BinaryBytes;
use serde::Serialize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::format::counted;

#[derive(Serialize)]
pub struct Hardware {
    cpu: String,
    /// Those that this process may use.
    cores: usize,
    memory_bytes: u64,
    system: String,
}

impl Hardware {
    pub fn of_this_machine() -> Result<Hardware, sysinfo::Error> {
        let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let system = System::new_with_specifics(
            wanted.with_memory(MemoryRefreshKind::nothing().with_ram()),
        )?;
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).unwrap_or_default();
        Ok(Hardware {
            cpu: format!("{brand} {}", std::env::consts::ARCH).trim().into(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            memory_bytes: system.total_memory(),
            system: System::kernel_long_version()?,
        })
    }
}

impl fmt::Display for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cores, memory) = (counted(self.cores as u64, "core"), BinaryBytes(self.memory_bytes));
        write!(f, "{}, {cores}, {memory}, {}", self.cpu, self.system)
    }
}
