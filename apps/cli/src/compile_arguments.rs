//! The flags that say how GDL is compiled.

use std::time::Duration;

use bytesize::ByteSize;
use plywood_gdl::{Budget, Vectors};

use crate::quantities::{parse_size, parse_time};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Compiling GDL")]
pub struct CompileArgs {
    /// Stay on the prover if compiling takes longer than this [default: 10s]
    #[arg(long, value_name = "TIME", env = "PLYWOOD_COMPILE_TIME", value_parser = parse_time)]
    compile_time: Option<Duration>,
    /// Stay on the prover if compiling takes more memory than this [default: 2GiB]
    #[arg(long, value_name = "SIZE", env = "PLYWOOD_COMPILE_MEMORY", value_parser = parse_size)]
    compile_memory: Option<ByteSize>,
    /// What batched playouts run on: avx512, avx2 or portable [default: the best that the processor has]
    #[arg(long, value_name = "KIND", env = "PLYWOOD_VECTORS", value_parser = parse_vectors)]
    vectors: Option<Vectors>,
}

impl CompileArgs {
    pub fn are_given(&self) -> bool {
        self.compile_time.is_some() || self.compile_memory.is_some() || self.vectors.is_some()
    }

    pub fn budget(&self) -> Budget {
        self.budget_for(None)
    }

    /// Unless told otherwise, compiling takes no longer than the search that it is for.
    pub fn budget_for(&self, search: Option<Duration>) -> Budget {
        let usual = Budget::default();
        Budget {
            time: self.compile_time.unwrap_or(search.map_or(usual.time, |time| usual.for_search(time).time)),
            bytes: self.compile_memory.map_or(usual.bytes, |size| size.as_u64()),
            vectors: self.vectors.unwrap_or(usual.vectors),
        }
    }
}

fn parse_vectors(text: &str) -> Result<Vectors, String> {
    match Vectors::NAMES.iter().find(|known| known.0.eq_ignore_ascii_case(text)) {
        Some(&(_, vectors)) if vectors.is_available() => Ok(vectors),
        Some((_, vectors)) => Err(format!("this processor does not have {vectors}")),
        None => Err("give avx512, avx2 or portable".to_owned()),
    }
}
