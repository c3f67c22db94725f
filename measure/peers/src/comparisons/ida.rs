//! Manhattan IDA* on Korf's instances of the 15-puzzle, against Ethan Burns's solver.

use std::path::PathBuf;

use serde::Deserialize;

use crate::error::Result;
use crate::harness::Harness;
use crate::plywood::Analysis;
use crate::program::{Parsed, Program, number_after};
use crate::run::{Answer, Run};
use crate::sheet::Sheets;
use crate::table::{Measure, Table};

/// A rate, because the order of moves decides how much of the last iteration is searched.
const MEASURE: Measure = Measure::Rate("nodes");

#[derive(clap::Args)]
pub struct Ida {
    #[command(flatten)]
    harness: Harness,
    /// The program `15md_solver`
    #[arg(long, value_name = "PATH")]
    peer: PathBuf,
    #[command(flatten)]
    sheets: Sheets,
    /// Korf's instances, from 1 to 100
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "1,66")]
    ids: Vec<u32>,
}

#[derive(Clone, Deserialize)]
struct Instance {
    id: u32,
    tiles: String,
}

impl Ida {
    pub fn run(&self) -> Result<Table> {
        let instances = self.sheets.rows("korf100", &self.ids, |instance: &Instance, id| instance.id == **id)?;
        let rows = instances.into_iter().map(|Instance { id, tiles }| {
            let input = peer_input(&tiles);
            let positions = [tiles];
            self.harness.compare(
                format!("Korf {id}"),
                MEASURE,
                |plywood| plywood.solve("15-puzzle", &["--knowledge", "manhattan"], &positions, length),
                || Program::new(&self.peer, &["idastar"]).run(&input, |output, _| parse(output)),
            )
        });
        Ok(Table { peer: "eaburns/search", measure: MEASURE, rows: rows.collect::<Result<_>>()? })
    }
}

fn length(analyses: &[Analysis]) -> Parsed<Answer> {
    analyses.first().and_then(|analysis| analysis.plies).map(Answer::Length).ok_or("there is no solution".to_owned())
}

/// Plywood lists the tile on each field, and the peer the field of each tile.
fn peer_input(tiles: &str) -> String {
    let mut fields: Vec<(usize, &str)> = tiles.split_whitespace().enumerate().collect();
    fields.sort_by_key(|(_, tile)| tile.parse::<u8>().ok());
    let start: String = fields.iter().map(|(field, _)| format!(" {field}")).collect();
    let goal: String = (0..fields.len()).map(|field| format!(" {field}")).collect();
    format!("4 4\nstarting positions for each tile:{start}\ngoal positions:{goal}\n")
}

fn parse(output: &str) -> Parsed<Run> {
    let label = |key: &str| format!("#pair  \"{key}\"");
    // Its solution lists states, the first included.
    let states: u32 = number_after(output, &label("final sol length"))?;
    Ok(Run {
        answer: Answer::Length(states.checked_sub(1).ok_or("there is no solution")?),
        count: Some(number_after(output, &label("total nodes generated"))?),
        seconds: number_after(output, &label("total wall time"))?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_field_of_each_tile() {
        let input = peer_input("1 2 10 3 4 5 6 7 8 9 0 11 12 13 14 15");
        assert!(input.contains("each tile: 10 0 1 3 4 5 6 7 8 9 2 11 12 13 14 15\n"), "{input}");
    }

    #[test]
    fn reads_generated_nodes_and_moves() {
        let output = "#pair  \"total wall time\"\t\"1.5\"\n#pair  \"total nodes expanded\"\t\"30\"\n\
                      #pair  \"total nodes generated\"\t\"70\"\n#pair  \"final sol length\"\t\"13\"\n";
        assert_eq!(parse(output), Ok(Run { answer: Answer::Length(12), count: Some(70), seconds: 1.5 }));
        assert!(parse(&output.replace("13", "0")).is_err());
    }
}
