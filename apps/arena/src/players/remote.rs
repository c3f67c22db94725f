//! A player on the other end of HTTP.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use plywood_gdl::{Conversion, Notation};

use crate::brackets::joint_move;
use crate::protocol::{Dialect, Message};
use crate::{ArenaError, MatchInfo, Player, PlayerError, Turn};

/// For the way there and back.
const GRACE: Duration = Duration::from_millis(250);
const STOP_TIME: Duration = Duration::from_secs(1);
const LONGEST_REPLY: u64 = 64 << 10;

struct Session {
    id: Option<String>,
    dialect: Dialect,
    conversion: Conversion,
}

/// A player that is called by its URL. It is sent an Epilog game in Epilog terms, and any other GDL in KIF.
pub struct Remote {
    url: String,
    agent: ureq::Agent,
    /// `None` once it has said that it is busy. Gamemaster's messages have no match id, and would disturb its match.
    session: Mutex<Option<Arc<Session>>>,
}

impl Session {
    fn new(info: &MatchInfo) -> Result<Self, String> {
        let rules = info.game.gdl().ok_or("it can be sent only GDL")?.rules();
        let is_epilog = rules.notation() == Notation::Epilog;
        let (dialect, notation) =
            if is_epilog { (Dialect::Epilog, Notation::Epilog) } else { (Dialect::Kif, Notation::Kif) };
        let conversion = rules.convert(notation, info.scramble).map_err(|errors| errors.to_string())?;
        Ok(Self { id: (!is_epilog).then(|| info.id.clone()), dialect, conversion })
    }

    fn translate(&self, step: &str) -> Option<String> {
        if self.dialect == Dialect::Epilog {
            return self.conversion.translate(step);
        }
        let moves = joint_move(step)?.into_iter().map(|name| self.conversion.translate(name));
        Some(format!("({})", moves.collect::<Option<Vec<_>>>()?.join(" ")))
    }
}

impl Remote {
    /// Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self, ArenaError> {
        if !url.parse::<ureq::http::Uri>().is_ok_and(|uri| uri.scheme_str() == Some("http") && uri.port().is_some()) {
            let url = url.escape_debug();
            return Err(ArenaError::Input(format!("`{url}` is not a player's URL: write http://HOST:PORT")));
        }
        // Players take one message a connection, and a match goes only where it is told to.
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).max_idle_connections(0);
        let agent = config.http_status_as_error(false).build().into();
        Ok(Self { url: url.to_owned(), agent, session: Mutex::default() })
    }

    fn session(&self) -> Result<Arc<Session>, PlayerError> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner).clone().ok_or(PlayerError::Busy)
    }

    fn ask(&self, message: &Message, dialect: Dialect, deadline: Instant) -> Result<String, PlayerError> {
        let request = self.agent.post(&self.url).header("Content-Type", "text/acl").header("Connection", "close");
        let request = request.config().timeout_global(Some(deadline.saturating_duration_since(Instant::now()) + GRACE));
        let reply = request.build().send(message.text(dialect));
        let body = reply.and_then(|mut reply| reply.body_mut().with_config().limit(LONGEST_REPLY).read_to_vec());
        body.map(|body| String::from_utf8_lossy(&body).trim().to_owned()).map_err(|error| match error {
            ureq::Error::Timeout(_) => PlayerError::Late,
            ureq::Error::BodyExceedsLimit(_) => PlayerError::Illegal,
            _ => PlayerError::Unreachable,
        })
    }
}

impl Player for Remote {
    fn refusal(&self, info: &MatchInfo) -> Option<String> {
        let has_fractions = info.clocks.start.subsec_nanos() + info.clocks.play.subsec_nanos() > 0;
        Session::new(info).err().or(has_fractions.then(|| "the protocol's clocks are whole seconds".to_owned()))
    }

    fn url(&self) -> Option<&str> {
        Some(self.url.trim_end_matches('/'))
    }

    fn start(&self, info: &MatchInfo, deadline: Instant) -> Result<(), PlayerError> {
        let session = Arc::new(Session::new(info).map_err(|_| PlayerError::Unreachable)?);
        let Session { id, dialect, conversion } = &*session;
        let role = conversion.translate(&info.game.game().profile().roles[info.role.index()]).unwrap_or_default();
        let start =
            Message::Start { id: id.clone(), role, sentences: conversion.sentences().to_vec(), clocks: info.clocks };
        let outcome = self.ask(&start, *dialect, deadline).and_then(|reply| match &reply.to_ascii_lowercase()[..] {
            "ready" => Ok(()),
            "busy" => Err(PlayerError::Busy),
            _ => Err(PlayerError::Illegal),
        });
        *self.session.lock().unwrap_or_else(PoisonError::into_inner) =
            (outcome != Err(PlayerError::Busy)).then_some(session);
        outcome
    }

    fn play(&self, turn: &Turn) -> Result<Option<String>, PlayerError> {
        let session = self.session()?;
        let step = turn.steps.last().and_then(|step| session.translate(step));
        let reply = self.ask(&Message::Play { id: session.id.clone(), step }, session.dialect, turn.deadline);
        if turn.choices.is_empty() {
            Ok(None)
        } else {
            session.conversion.restore(&reply?).map(Some).ok_or(PlayerError::Illegal)
        }
    }

    fn finish(&self, last: Option<&str>) {
        let Ok(session) = self.session() else { return };
        let (id, step) = (session.id.clone(), last.and_then(|step| session.translate(step)));
        let message = if last.is_some() { Message::Stop { id, step } } else { Message::Abort { id } };
        // The result stands whatever it says.
        let _ = self.ask(&message, session.dialect, Instant::now() + STOP_TIME);
    }
}
