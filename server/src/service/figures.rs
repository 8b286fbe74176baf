//! The one list of figures behind both `INFO` and the metrics.

use std::fmt::Write;
use std::sync::atomic::Ordering::Relaxed;

use super::counters::Count;
use super::state::State;

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Counter,
    Gauge,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Figure {
    section: &'static str,
    pub(super) name: &'static str,
    pub(super) help: &'static str,
    pub(super) kind: Kind,
    pub(super) value: u64,
}

const SECTIONS: [&str; 7] =
    ["Server", "Clients", "Memory", "Stats", "Replication", "Cache", "Source"];

#[rustfmt::skip]
pub(super) fn figures(state: &State) -> Vec<Figure> {
    let [server, clients, memory, stats, _, cache, source] = SECTIONS;
    let generation = state.generations.load();
    let (universe, program) = (generation.snapshot.universe(), generation.snapshot.program());
    let (table, reloads) = (universe.stats(), state.reloads.status());
    let resident = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
    let total = |count| state.counters.total(count);
    let gauge = |section, name, value: usize, help| {
        Figure { section, name, help, kind: Kind::Gauge, value: value as u64 }
    };
    let counter = |section, name, count, help| {
        Figure { section, name, help, kind: Kind::Counter, value: total(count) }
    };
    vec![
        gauge(server, "uptime_in_seconds", state.started.elapsed().as_secs() as usize, "Time since the first load"),
        gauge(server, "threads", state.counters.workers.len(), "Threads that answer requests"),
        gauge(clients, "connected_clients", total(Count::Clients) as usize, "Open connections"),
        gauge(clients, "maxclients", state.options.max_clients, "The limit on connections"),
        gauge(clients, "client_buffer_bytes", total(Count::BufferBytes) as usize, "Requests and replies held for clients"),
        gauge(clients, "listing_bytes", total(Count::ListingBytes) as usize, "Rows of running listings, which client_buffer_bytes includes"),
        gauge(memory, "used_memory", generation.bytes(), "Bytes that count against --max-memory"),
        gauge(memory, "maxmemory", state.options.max_memory, "The value of --max-memory"),
        gauge(memory, "used_memory_rss", resident, "Resident bytes of the process"),
        gauge(memory, "old_generations", state.unfreed.load(Relaxed), "Replaced generations not yet freed"),
        gauge(memory, "old_sources", state.held_sources.count_besides(&generation.snapshot), "Replaced versions of the source that transactions hold"),
        counter(stats, "total_connections_received", Count::Accepted, "Connections admitted"),
        counter(stats, "total_commands_processed", Count::Commands, "Commands answered"),
        counter(stats, "background_turns", Count::Offloads, "Times that work left the request threads"),
        counter(stats, "cancelled_requests", Count::Abandoned, "Slow requests dropped because their client had gone"),
        counter(stats, "rejected_connections", Count::Refused, "Connections past the limit"),
        counter(stats, "accept_failures", Count::AcceptFailures, "Failed attempts to accept, as for want of descriptors"),
        counter(stats, "stalled_clients", Count::Stalled, "Clients cut off for making no progress"),
        counter(stats, "overflowed_clients", Count::Overflowed, "Clients cut off because the buffers were full"),
        counter(stats, "protocol_errors", Count::ProtocolErrors, "Clients cut off for malformed or oversized requests"),
        counter(stats, "auth_failures", Count::AuthFailures, "Wrong passwords"),
        counter(cache, "cache_hits", Count::Hits, "Lookups that found their pair in the table"),
        counter(cache, "cache_misses", Count::Misses, "Lookups that did not"),
        gauge(cache, "cache_entries", table.entries, "Pairs in the table"),
        gauge(cache, "cache_slots", table.slots, "Slots in the table"),
        gauge(cache, "cache_bytes", table.bytes, "Bytes of the table and its itabs"),
        counter(cache, "cache_growths", Count::Growths, "Times that the table doubled"),
        counter(cache, "cache_resets", Count::Resets, "Times that the cache reached --max-memory"),
        counter(cache, "names_parsed", Count::NamesParsed, "Spellings of types that were new"),
        counter(cache, "replies_reused", Count::RepliesReused, "Questions answered with a kept reply"),
        gauge(source, "generation", generation.number as usize, "Rises with each reload and each reset"),
        gauge(source, "packages", universe.packages().count(), "Packages loaded"),
        gauge(source, "diagnostics", program.diagnostics().len(), "Problems found in the source"),
        gauge(source, "watched_folders", reloads.watched_folders, "Folders watched for changes"),
        counter(source, "reloads", Count::Reloads, "Reloads that succeeded"),
        counter(source, "reload_failures", Count::ReloadFailures, "Reloads that could not read the source"),
        gauge(source, "stale", reloads.failure.is_some().into(), "1 if the last reload failed, so that answers are from older source"),
        gauge(source, "last_load_ms", reloads.took.as_millis() as usize, "How long the last load took"),
    ]
}

/// The text of `INFO`: the sections that `wanted` names, or all of them.
pub(super) fn info(state: &State, wanted: &[&[u8]]) -> String {
    let asked = |name: &str| wanted.iter().any(|word| word.eq_ignore_ascii_case(name.as_bytes()));
    let all = wanted.is_empty() || ["all", "default", "everything"].into_iter().any(asked);
    let (figures, fields, mut text) = (figures(state), text_fields(state), String::new());
    for section in SECTIONS.into_iter().filter(|section| all || asked(section)) {
        let _ = write!(text, "# {section}\r\n");
        for (_, name, value) in fields.iter().filter(|field| field.0 == section) {
            let _ = write!(text, "{name}:{}\r\n", value.replace(char::is_control, " "));
        }
        for Figure { name, value, .. } in figures.iter().filter(|it| it.section == section) {
            let _ = write!(text, "{name}:{value}\r\n");
        }
        text.push_str("\r\n");
    }
    text
}

/// The section, name and value of each field of `INFO` that is not a number to plot.
fn text_fields(state: &State) -> Vec<(&'static str, &'static str, String)> {
    let [server, _, _, _, replication, _, source] = SECTIONS;
    let failure = state.reloads.status().failure;
    let mut fields = vec![
        (server, "itab_version", env!("CARGO_PKG_VERSION").into()),
        (server, "process_id", std::process::id().to_string()),
        // Some clients will talk only to a primary.
        (replication, "role", "master".into()),
        (replication, "connected_slaves", "0".into()),
        (source, "source", state.source_name.clone()),
        (source, "last_reload_status", if failure.is_some() { "failed" } else { "ok" }.into()),
    ];
    fields.extend(failure.map(|why| (source, "last_reload_error", why.to_string())));
    fields
}
