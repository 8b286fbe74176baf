//! The report as an HdrHistogram interval log: nanoseconds, with maxima in milliseconds.

use std::io;

use hdrhistogram::serialization::V2DeflateSerializer;
use hdrhistogram::serialization::interval_log::IntervalLogWriterBuilder;

use super::Report;

pub fn render(report: &Report) -> io::Result<String> {
    let measurement = &report.measurement;
    let (mut bytes, mut serializer) = (Vec::new(), V2DeflateSerializer::new());
    let mut log = IntervalLogWriterBuilder::new()
        .add_comment("[itab-loadgen: latency in nanoseconds, from when each request was due]")
        .with_start_time(measurement.start_time)
        .with_base_time(measurement.start_time)
        .with_max_value_divisor(1e6)
        .begin_log_with(&mut bytes, &mut serializer)?;
    let length = measurement.stage.interval;
    for (interval, number) in measurement.intervals.iter().zip(0..) {
        log.write_histogram(&interval.latency(), length * number, length, None)
            .map_err(io::Error::other)?;
    }
    String::from_utf8(bytes).map_err(io::Error::other)
}
