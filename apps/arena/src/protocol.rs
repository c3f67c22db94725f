//! What a manager says to a player, in KIF as ggp-base does, or in Epilog terms as Gamemaster does.

use std::time::Duration;

use crate::brackets::{infix_items, kif_items, kif_message};
use crate::players::Clocks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Kif,
    Epilog,
}

/// Gamemaster's messages have no match id. A step of `None` is the start of the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    Info,
    Preview,
    Start { id: Option<String>, role: String, sentences: Vec<String>, clocks: Clocks },
    Play { id: Option<String>, step: Option<String> },
    Stop { id: Option<String>, step: Option<String> },
    Abort { id: Option<String> },
}

fn clock(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| *time <= Clocks::LONGEST).ok_or_else(|| "a clock is a number of seconds, up to a day".to_owned())
}

impl Message {
    pub fn parse(text: &str) -> Result<(Dialect, Self), String> {
        let dialect = if text.trim_start().starts_with(['(', ';']) { Dialect::Kif } else { Dialect::Epilog };
        let parts = match dialect {
            Dialect::Kif => kif_message(text).and_then(|items| Some((*items.first()?, items[1..].to_vec()))),
            Dialect::Epilog => infix_items(text),
        };
        let (name, arguments) = parts.ok_or("a message is one list or one term, with its brackets balanced")?;
        let name = name.to_ascii_lowercase();
        let wanted = match &name[..] {
            "info" | "ping" => return Ok((dialect, Self::Info)),
            "preview" => return Ok((dialect, Self::Preview)),
            "start" => 4,
            "play" | "stop" => 1,
            "abort" => 0,
            _ => return Err(format!("there is no message called `{:.40}`", name.escape_debug().to_string())),
        };
        let (id, arguments) = match arguments.split_first() {
            Some((id, rest)) if rest.len() == wanted => (Some((*id).to_owned()), rest),
            _ if dialect == Dialect::Epilog && arguments.len() == wanted => (None, &arguments[..]),
            _ => return Err(format!("`{name}` takes a match id and {wanted} more, and has {} parts", arguments.len())),
        };
        let step = |text: &str| {
            let bare: String = text.chars().filter(|symbol| !symbol.is_whitespace()).collect();
            (!["nil", "()", "[]"].contains(&&bare.to_ascii_lowercase()[..])).then(|| text.to_owned())
        };
        let message = match (&name[..], arguments) {
            ("start", &[role, rules, start, play]) => {
                let sentences =
                    if dialect == Dialect::Kif { kif_items(rules) } else { infix_items(rules).map(|it| it.1) };
                let sentences = sentences.ok_or("the rules must be a list")?.into_iter().map(str::to_owned).collect();
                let clocks = Clocks { start: clock(start)?, play: clock(play)? };
                Self::Start { id, role: role.to_owned(), sentences, clocks }
            }
            ("play", [text]) => Self::Play { id, step: step(text) },
            ("stop", [text]) => Self::Stop { id, step: step(text) },
            _ => Self::Abort { id },
        };
        Ok((dialect, message))
    }

    /// Clocks go in whole seconds.
    pub fn text(&self, dialect: Dialect) -> String {
        let is_kif = dialect == Dialect::Kif;
        let step =
            |step: &Option<String>| vec![step.as_deref().unwrap_or(if is_kif { "NIL" } else { "nil" }).to_owned()];
        let (name, id, rest) = match self {
            Self::Info => (if is_kif { "info" } else { "ping" }, &None, Vec::new()),
            Self::Preview => ("preview", &None, Vec::new()),
            Self::Start { id, role, sentences, clocks } => {
                let rules = if is_kif {
                    format!("({})", sentences.join(" "))
                } else {
                    format!("ruleset({})", sentences.join(","))
                };
                let [start, play] = [clocks.start, clocks.play].map(|clock| clock.as_secs().to_string());
                ("start", id, vec![role.clone(), rules, start, play])
            }
            Self::Play { id, step: last } => ("play", id, step(last)),
            Self::Stop { id, step: last } => ("stop", id, step(last)),
            Self::Abort { id } => ("abort", id, Vec::new()),
        };
        let parts: Vec<_> = id.iter().cloned().chain(rest).collect();
        if is_kif {
            format!("( {} {} )", name.to_uppercase(), parts.join(" "))
        } else {
            format!("{name}({})", parts.join(","))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_reads_back_as_it_was_written() {
        let clocks = Clocks { start: Duration::from_secs(10), play: Duration::from_secs(5) };
        let cases = [
            (Dialect::Kif, Some("m.1"), ["(role x)", "(<= a (b ?x))"], "((mark 1 1) noop)"),
            (Dialect::Epilog, Some("7"), ["role(x)", "a :- b(X,Y) & c"], "mark(1,1)"),
            (Dialect::Epilog, None, ["role(x)", "m(X) :: a ==> ~a"], "mark(1,1)"),
        ];
        for (dialect, id, sentences, step) in cases {
            let (id, sentences) = (id.map(str::to_owned), sentences.map(str::to_owned).into());
            for message in [
                Message::Info,
                Message::Start { id: id.clone(), role: "x".to_owned(), sentences, clocks },
                Message::Play { id: id.clone(), step: None },
                Message::Stop { id: id.clone(), step: Some(step.to_owned()) },
                Message::Abort { id },
            ] {
                assert_eq!(Message::parse(&message.text(dialect)), Ok((dialect, message)));
            }
        }
    }
}
