//! The limits on a rule file. The language reference lists them.

/// Bytes of rule text.
pub const SOURCE_BYTES: usize = 1 << 20;
/// Columns, and rows. Columns are named by the letters a to z.
pub const BOARD_SIDE: u8 = 26;
/// Different pieces, counting each player's apart.
pub const PIECES: usize = 63;
/// Values that one variable can take.
pub const VARIABLE_VALUES: i64 = 4096;
/// Bits that all variables take together.
pub const VARIABLE_BITS: u32 = 64;
/// Names given to `remember`.
pub const MARKS: usize = 16;
/// How deeply statements and expressions nest, counting through the rules they call.
pub const NESTING: usize = 100;
/// Statements in one rule once its calls and counted repeats are written out.
pub const STATEMENTS: usize = 100_000;
/// The largest count in a `repeat` or `step`.
pub const REPEAT_COUNT: u16 = 1000;
/// Rules in a file.
pub const RULES: usize = 1000;
