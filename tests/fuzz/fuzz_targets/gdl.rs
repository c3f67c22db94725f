//! Any text is read and checked, or refused.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = plywood_gdl::Rules::parse("fuzz", text);
});
