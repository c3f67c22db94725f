//! `plywood check`

use std::time::Instant;

use plywood_games::{Backend, KnowledgeError, Library, LoadError, Registry};
use plywood_gdl::{Gdl, Metagame};
use plywood_multigame::{Admissibility, Diagnostic, Explanation, Multigame, Severity};
use plywood_present::{describe_kind, diagnostic_objects};
use serde_json::{Value, json};

use crate::arguments::GameArgs;
use crate::derivations;
use crate::failure::{Failure, Result, note};
use crate::output::{print, print_either};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    pub game: GameArgs,
    /// Say what did not become a set operation, what was derived from the rules, and what stood in the way
    #[arg(long, conflicts_with = "interpret")]
    explain: bool,
}

impl Check {
    pub fn run(&self, library: &Library) -> Result {
        let (source, started) = (self.game.source()?, Instant::now());
        let loaded = match library.load(&source, self.game.backend()) {
            Err(LoadError::Rules(errors)) => return self.refuse(&errors.0),
            loaded => loaded?,
        };
        let compile_seconds = started.elapsed().as_secs_f64();
        let diagnostics = [loaded.warnings(), &loaded.try_out()].concat();
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return self.refuse(&diagnostics);
        }
        diagnostics.iter().for_each(note);
        let knowledge = Registry::names_for(&loaded);
        match library.registry().check(&loaded) {
            Err(KnowledgeError::Declared(errors)) => return self.refuse(&errors.0),
            checked => checked?,
        }

        let game = &**loaded.game();
        let (kind, roles, moves) =
            (describe_kind(game), &game.profile().roles, game.count_moves(game.initial().as_state(), &mut Vec::new())?);
        let compilation = loaded.gdl().and_then(|gdl| gdl.compilation());
        let is_compiled = self.game.backend() == Backend::Compiler && loaded.not_compiled().is_none();
        let backend = match (compilation, loaded.not_compiled()) {
            (Some(compilation), _) => format!("compiled in {compile_seconds:.3} s: {compilation}"),
            (_, Some(reason)) => format!("not compiled, so it runs on the prover: {reason}"),
            _ => format!("{} in {compile_seconds:.3} s", if is_compiled { "compiled" } else { "read" }),
        };
        let mut object = json!({
            "ok": true, "diagnostics": diagnostic_objects(&diagnostics), "kind": kind, "roles": roles, "initial_moves": moves,
            "knowledge": knowledge, "digest": game.profile().digest.to_string(), "compile_seconds": compile_seconds,
            "compiled": is_compiled, "not_compiled": loaded.not_compiled().map(ToString::to_string),
        });
        let mut text = format!(
            "{}: ok\nkind: {kind}\nplayers: {}\nmoves at the start: {moves}\nknowledge: {}\n{backend}",
            source.name,
            roles.join(", "),
            knowledge.join(", "),
        );
        if let Some(puzzle) = loaded.multigame().filter(|it| it.knowledge().is_some() && roles.len() == 1) {
            let (name, words) = match puzzle.rules().admissibility() {
                Admissibility::Proven => ("proven", "proven admissible"),
                Admissibility::Declared => ("declared", "declared admissible, which every proof then assumes"),
                Admissibility::Unknown => ("unknown", "not known to be admissible, so it only guides the search"),
            };
            object["admissible"] = name.into();
            text += &format!("\nevaluate: {words}");
        }
        if let Some(notation) = loaded.gdl().map(|gdl| gdl.rules().notation()) {
            object["notation"] = notation.to_string().to_lowercase().into();
            let metagame = loaded.gdl().and_then(Gdl::metagame);
            let found =
                metagame.map_or("metagaming: the rules are too large to ground".to_owned(), Metagame::to_string);
            object["metagame"] = metagame.map(metagame_as_json).into();
            text += &format!("\nnotation: {notation}\n{found}");
        }
        if let Some(explanation) = loaded.multigame().filter(|_| self.explain).and_then(Multigame::explain) {
            object["explanation"] = explanation_as_json(&explanation);
            text += &explanation_as_text(&explanation);
            if let Some((derived, words)) = derivations::explain(&loaded) {
                object["derived"] = derived;
                text += &words;
            }
        }
        print_either(self.game.json, object, text)
    }

    fn refuse(&self, diagnostics: &[Diagnostic]) -> Result {
        diagnostics.iter().for_each(note);
        if self.game.json {
            print(json!({ "ok": false, "diagnostics": diagnostic_objects(diagnostics) }))?;
        }
        Err(Failure::Reported)
    }
}

fn metagame_as_json(found: &Metagame) -> Value {
    json!({
        "subgames": found.subgames, "relevant_subgames": found.relevant_subgames, "stages": found.stages,
        "irrelevant_facts": found.irrelevant_facts, "irrelevant_moves": found.irrelevant_moves,
        "symmetries": found.symmetries, "step_counter": found.step_counter, "most_steps": found.most_steps,
        "latches": found.latches,
    })
}

fn explanation_as_json(Explanation { shapes, exact_shapes, instructions, notes, .. }: &Explanation) -> Value {
    json!({ "shapes": shapes, "exact_shapes": exact_shapes, "instructions": instructions, "notes": diagnostic_objects(notes) })
}

fn explanation_as_text(Explanation { shapes, exact_shapes, instructions, notes, .. }: &Explanation) -> String {
    let summary =
        format!("\nshapes of move: {shapes}, of which {exact_shapes} need no check\ninstructions: {instructions}");
    if notes.is_empty() {
        return summary + "\nall moves are found by set operations";
    }
    notes.iter().fold(summary, |text, note| format!("{text}\n\n{note}"))
}
