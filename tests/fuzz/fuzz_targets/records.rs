//! Any file of positions or games, match record, cluster file or learned knowledge is read, or refused.
#![no_main]

use std::sync::LazyLock;

use plywood_games::{Backend, LoadedGame, Source, load, suites, text};

static GAMES: LazyLock<Vec<LoadedGame>> = LazyLock::new(|| {
    let names = ["chess", "checkers", "othello", "connect-four", "15-puzzle", "tic-tac-toe", "tic-tac-toe-kif"];
    names.map(|name| load(&Source::bundled(name).unwrap(), Backend::Interpreter).unwrap()).into()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&reader, bytes)) = bytes.split_first() else { return };
    drop(plywood_games::Learned::read(bytes));
    let (Ok(whole), lines) = (text::read(bytes), text::lines(bytes).map_while(Result::ok)) else { return };
    match usize::from(reader) % 9 {
        7 => drop(plywood_arena::MatchRecord::parse(&whole)),
        8 => drop(plywood_deploy::Plan::parse(&whole, "cluster.toml".as_ref())),
        index => {
            let game = &GAMES[index];
            let entries = suites::read_file(game, &whole).into_iter().flatten();
            entries.flatten().for_each(|entry| drop(entry.record(&**game.game())));
            suites::read_lines(game, lines).for_each(drop);
        }
    }
});
