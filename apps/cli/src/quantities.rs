//! Counts, times and sizes, as flags give them.

use std::num::NonZero;
use std::time::Duration;

use bytesize::ByteSize;

const MOST_THREADS: usize = 1024;

pub fn parse_count(text: &str) -> Result<NonZero<usize>, String> {
    let count = text.parse::<NonZero<usize>>().ok().filter(|count| count.get() <= MOST_THREADS);
    count.ok_or_else(|| format!("give a number from 1 to {MOST_THREADS}"))
}

pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    time.ok_or_else(|| "give a time above zero with its unit, such as 500ms, 10s or 2h".to_owned())
}

pub fn parse_time_or_seconds(text: &str) -> Result<Duration, String> {
    parse_time(text).or_else(|error| parse_time(&format!("{text}s")).map_err(|_| error))
}

pub fn parse_size(text: &str) -> Result<ByteSize, String> {
    let size =
        text.parse::<ByteSize>().ok().filter(|&size| size >= ByteSize::kib(1) && text.ends_with(char::is_alphabetic));
    size.ok_or_else(|| "give a size of 1KiB or more with its unit, such as 256MiB or 8GiB".to_owned())
}
